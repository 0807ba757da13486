import { parsePipeline } from "@lanebook/document";
import {
  isWork,
  formatCount,
  type InstanceState,
  type Key,
  orderedInstances,
  type RunState,
  shownResult,
} from "@lanebook/engine";
import type { Store } from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { inertLine } from "../output/inert.ts";
import { printError } from "../output/streams.ts";
import { catchUp } from "../running/following.ts";
import { instancesNamed, openRun, unknownCell } from "../running/lookup.ts";
import { type Log, LogWriter, writeLogsAsJson } from "../watching/log-writer.ts";

interface LogsOptions {
  follow?: boolean;
  attempt?: number;
  json?: boolean;
}

export async function logs(given: string, name: string, { follow, attempt, json }: LogsOptions): Promise<Ending> {
  const opened = openRun(given);
  if (isRefusal(opened)) return opened;
  const { store, run } = opened;
  if (follow && run.status === "running") return followLogs(store, run, name);
  const cells = cellsAt(run, name);
  if (cells.length === 0) return unknownCell(run, name);
  const found = cells.flatMap((cell) => logsOf(cell).at(attempt === undefined ? -1 : attempt - 1) ?? []);
  const most = cells.reduce((count, cell) => Math.max(count, logsOf(cell).length), 0);
  if (found.length === 0 && attempt !== undefined) {
    return refuse(
      "unknown-attempt",
      `${name} has had ${formatCount(most, "attempt")}`,
      "Leave out --attempt for the last.",
    );
  }

  if (json) await writeLogsAsJson(store.home, found);
  else {
    const writer = new LogWriter(store.home);
    for (const log of found) await writer.write(log, found.length > 1);
    await writer.end();
    if (found.length === 0) printError(`${inertLine(name)} has no log: its status is ${cells.at(-1)?.status}.`);
    else if (most > 1 && attempt === undefined) printError(`That was the last of ${most} attempts: see --attempt.`);
  }
  return EXIT.succeeded;
}

/** The working cells with that name, or inside a container, an item or a round with it. */
function cellsAt(run: RunState, name: string): InstanceState[] {
  const chosen = new Set<Key | undefined>(instancesNamed(run, name).map(({ key }) => key));
  return orderedInstances(run).filter((instance) => {
    if (chosen.has(instance.parent)) chosen.add(instance.key);
    return chosen.has(instance.key) && isWork(instance);
  });
}

/** Oldest first. A cached or borrowed result has the log of the attempt that made it. */
function logsOf(instance: InstanceState): Log[] {
  const stamps = instance.attempts.flatMap(({ stamp }) => stamp ?? []);
  const original = shownResult(instance)?.log;
  if (original && !stamps.includes(original)) stamps.splice(-1, 1, original);
  return stamps.map((stamp, index) => ({ instance, attempt: index + 1, stamp }));
}

async function followLogs(store: Store, run: RunState, name: string): Promise<Ending> {
  // An item's cells are not in the run until their turn comes, and a background cell writes on after it succeeds.
  const id =
    name
      .split("/")
      .at(-1)
      ?.replace(/[[#@].*/s, "") ?? name;
  const written = Object.values(run.sources).flatMap((source) => parsePipeline(source).byId.get(id) ?? []);
  if (written.length === 0 && cellsAt(run, name).length === 0) return unknownCell(run, name);
  const outlivesItself = written.some(({ options }) => options.background);
  const isOver = (instance?: InstanceState): boolean =>
    instance === undefined || !["pending", "running", "waiting"].includes(instance.status);
  const mayRecur = (instance?: InstanceState): boolean =>
    instance?.parent !== undefined &&
    instance.key !== name &&
    (!isOver(run.instances.get(instance.parent)) || mayRecur(run.instances.get(instance.parent)));

  const writer = new LogWriter(store.home);
  const past = new Set(
    cellsAt(run, name).flatMap((cell) =>
      logsOf(cell)
        .slice(0, -1)
        .map(({ stamp }) => stamp),
    ),
  );
  for (;;) {
    const named = instancesNamed(run, name);
    const found = cellsAt(run, name)
      .flatMap(logsOf)
      .filter(({ stamp }) => !past.has(stamp));
    for (const log of found) await writer.write(log, found.length > 1);
    const isDone = named.length > 0 && named.every((cell) => isOver(cell) && !mayRecur(cell)) && !outlivesItself;
    if (isDone || run.status !== "running" || writer.readerGone) break;
    await catchUp(store, run);
  }
  await writer.end();
  return EXIT.succeeded;
}
