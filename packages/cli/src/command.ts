import type { Refusal } from "@lanebook/kernel";

export const EXIT = { succeeded: 0, failed: 1, nothingRan: 2, parked: 3, cancelled: 130 } as const;

/** An exit status, or why nothing ran. A refusal is printed, as JSON under `--json`, and exits with 2. */
export type Ending = number | Refusal;

export interface Flag {
  /** As commander spells it: `--budget <usd>`. */
  flag: string;
  help: string;
  /** Throws commander's `InvalidArgumentError`. A flag that may repeat builds on `previous`. */
  parse?(text: string, previous: never): unknown;
  choices?: string[];
  default?: unknown;
  /** The options, by their names in code, that it cannot be given with. */
  conflicts?: string[];
}

export interface CommandSpec {
  /** As commander spells it: `logs <run> <id>`. */
  usage: string;
  help: string;
  flags?: Flag[];
  /** Runs when no command is named. */
  isDefault?: boolean;
  /** The action gets each argument, then the options. The process ends once nothing is left for it to wait for. */
  load(): Promise<(...args: never[]) => Ending | Promise<Ending>>;
}

export function refuse(code: string, message: string, fix: string): Refusal {
  return { problems: [{ severity: "error", code, message, fix }] };
}

export function isRefusal(value: unknown): value is Refusal {
  return typeof value === "object" && value !== null && "problems" in value;
}
