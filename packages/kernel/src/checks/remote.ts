import type { Cell } from "@lanebook/document";
import { type PipelineFile, type Plan, type RunSettings, staysHome, type Task } from "@lanebook/engine";
import type { Problem } from "../runs/requests.ts";
import type { Reached } from "./pipelines.ts";

/** A cell that does work, and where. */
export interface Placed {
  file: PipelineFile;
  cell: Cell;
  address: string;
  /** The cell or container whose `runs-on` sends it to a worker. */
  sender?: Cell;
}

const hasRunsOn = ({ options, lateOptions }: Cell): boolean => "runs-on" in options || "runs-on" in lateOptions;

/** Empty for a run in which nothing has `runs-on`. */
export function placeCells(reached: Reached[]): Placed[] {
  const files = new Set(reached.map(({ file }) => file));
  const owners = new Map<Cell, PipelineFile>();
  if (![...files].some(({ pipeline }) => [...pipeline.byId.values()].some(hasRunsOn))) return [];
  for (const file of files) for (const cell of file.pipeline.byId.values()) owners.set(cell, file);
  const senderOf = (cell: Cell | undefined): Cell | undefined =>
    !cell || hasRunsOn(cell) ? cell : senderOf(owners.get(cell)?.pipeline.byId.get(cell.parent ?? ""));

  return reached.flatMap(({ file, within }) =>
    [...file.pipeline.byId.values()]
      .filter(({ kind, options }) => kind === "shell" || kind === "ai" || kind === "git" || options.setup)
      .map((cell) => {
        const chain = [...within, cell];
        const sender = staysHome(cell) ? undefined : chain.map(senderOf).findLast(Boolean);
        return { file, cell, sender, address: chain.map(({ id }) => id).join("/") };
      }),
  );
}

type Misplaced = Pick<Placed, "file" | "cell"> & Pick<Problem, "message" | "fix"> & { option: string };

/** What cannot be right on a worker, whatever the machines. */
export function misplacedCells(placed: Placed[]): Misplaced[] {
  const byAddress = new Map(placed.map((place) => [place.address, place]));
  const label = ({ sender }: Placed): string | undefined => sender && (sender.options["runs-on"] ?? "?");
  return placed.flatMap((place) => {
    const { file, cell, sender, address } = place;
    const refuse = (option: string, message: string, fix: string): Misplaced => ({ file, cell, option, message, fix });
    const { background, interactive, continue: earlier, action } = cell.options;
    if (staysHome(cell) && cell.syntax.attributes.some(({ name }) => name === "runs-on")) {
      const message = `${cell.id} cannot ${action} on a worker, which has none of your branches and tags`;
      return refuse("runs-on", message, "Remove runs-on. Cells on workers will see what it did.");
    }
    if (sender && background) {
      const fix = "Start the service and use it in one cell, or use detach to leave it running.";
      return refuse("background", `${cell.id} runs on a worker, so it cannot be a background cell`, fix);
    }
    if (sender && interactive) {
      const fix = "Run it here, or ask first with an approval or an input.";
      return refuse("interactive", `${cell.id} runs on a worker, which has no terminal for it`, fix);
    }
    const other = earlier === undefined ? undefined : byAddress.get(address.slice(0, -cell.id.length) + earlier);
    if (!other || label(other) === label(place)) return [];
    const message = `${cell.id} cannot continue ${earlier}, whose conversation is on another machine`;
    return refuse("continue", message, "Give both the same runs-on.");
  });
}

/** The first cell that this sitting may send to a worker. */
export function firstRemoteCell(placed: Placed[], { stubs }: RunSettings, plan: () => Plan): Placed | undefined {
  const remote = placed.filter(({ sender, address }) => sender && !stubs?.[address]);
  if (remote.length === 0) return undefined;
  const planned = new Set(
    plan().cells.flatMap(({ id, within = [], action }) =>
      action === "run" || action === "maybe" ? [...within, id].join("/") : [],
    ),
  );
  return remote.find(({ address }) => planned.has(address));
}

/**
 * Where a run has workers, no machine need have all of its secrets. One that some cell names is needed where those cells
 * run. One that none names is read by a program, so every script needs it.
 */
export function secretNeeds(placed: Placed[]): {
  isNeededHere(name: string): boolean;
  requiredSecrets(task: Task): string[];
} {
  if (placed.length === 0) return { isNeededHere: () => true, requiredSecrets: (task) => task.secrets };
  const scriptOf = ({ script, options }: Cell): string | undefined => (script ?? options.setup)?.code;
  const namers = (name: string): Placed[] =>
    placed.filter(({ cell }) => scriptOf(cell)?.includes(name) || cell.options.secrets?.includes(name));
  return {
    isNeededHere(name) {
      const named = namers(name);
      return (named.length > 0 ? named : placed.filter(({ cell }) => scriptOf(cell))).some(({ sender }) => !sender);
    },
    requiredSecrets: (task) =>
      task.secrets.filter(
        (name) =>
          task.kind === "ai" || (task.kind === "shell" && (task.code.includes(name) || namers(name).length === 0)),
      ),
  };
}
