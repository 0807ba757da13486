import type { ShellTask } from "@lanebook/engine";
import type { RunPlace } from "../runners/runner.ts";
import { functionIn, isShellName, type Variables } from "./exports.ts";

/** Linux refuses to start a program if one variable is longer, name included. */
const LARGEST_VARIABLE_BYTES = 128 * 1024 - 2;
/** The environment and the arguments share about 1 MB on macOS and 2 MB on Linux. Half is left to arguments. */
const ENVIRONMENT_BYTES = (process.platform === "linux" ? 1024 : 512) * 1024;

export interface CellEnvironment {
  exported: Variables;
  /** Too large for the environment, where they would stop every program from starting. */
  oversized: Variables;
}

/** Bash takes these only from its environment at start. */
export function isFixedAtStart(name: string): boolean {
  return !(isShellName(name) || functionIn(name)) || name === "UID" || name === "EUID";
}

/** Bash acts on these as it starts, which a launcher must not, or will not let a script set them. */
export function isLeftOut(name: string): boolean {
  return name === "SHELLOPTS" || name === "BASHOPTS" || name === "PPID" || name === "BASH_ENV";
}

export function variablesOf(environment: NodeJS.ProcessEnv): Variables {
  const variables: Variables = new Map();
  for (const name of Object.keys(environment)) {
    const value = environment[name];
    if (value !== undefined) variables.set(name, value);
  }
  return variables;
}

/** Later wins: Lanebook's own environment, secrets, values, inherited exports, `env.` options. */
export function cellEnvironment(task: ShellTask, place: RunPlace, base: NodeJS.ProcessEnv): CellEnvironment {
  const exported = variablesOf(place.secrets.environment(base, task.secrets));
  const own = { ...task.values, ...task.exports, ...task.env, LANEBOOK_RUN: place.run, LANEBOOK_CELL: task.cell };
  const sizes: [string, number][] = [];
  for (const [name, value] of Object.entries<string | null>(own)) {
    if (value === null) exported.delete(name);
    else {
      exported.set(name, value);
      sizes.push([name, name.length + Buffer.byteLength(value)]);
    }
  }
  const oversized: Variables = new Map();
  let total = 0;
  for (const [name, size] of sizes.sort((a, b) => a[1] - b[1])) {
    total += size;
    if (size <= LARGEST_VARIABLE_BYTES && total <= ENVIRONMENT_BYTES) continue;
    oversized.set(name, exported.get(name) ?? "");
    exported.delete(name);
  }
  return { exported, oversized };
}
