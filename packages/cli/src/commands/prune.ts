import { formatCount } from "@lanebook/engine";
import { findProject, openStore, readSettings } from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { print, printJson } from "../output/streams.ts";
import { runTable } from "../running/run-table.ts";

interface PruneOptions {
  olderThan?: number;
  keep?: number;
  all?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

const DEFAULT_DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;
const SPARED = { live: "it is running", parked: "it waits for an answer", borrowed: "a later run uses its results" };

export function prune({ olderThan, keep, all, dryRun, json }: PruneOptions): Ending {
  const store = openStore();
  const read = readSettings(store.home);
  if (isRefusal(read)) return read;
  const days =
    olderThan === undefined && keep === undefined ? (read.settings.retentionDays ?? DEFAULT_DAYS) : undefined;
  const olderThanMs = days === undefined ? olderThan : days * DAY_MS;
  const { removed, spared } = store.prune({ project: all ? undefined : findProject("."), olderThanMs, keep, dryRun });

  if (json) {
    printJson({
      dryRun,
      removed: removed.map(({ id }) => id),
      spared: spared.map(({ run, why }) => ({ run: run.id, why })),
    });
    return EXIT.succeeded;
  }
  if (dryRun && removed.length > 0) print(`${runTable(removed)}\n`);
  const limit = days === undefined ? "" : ` older than ${formatCount(days, "day")}`;
  print(`${dryRun ? "Would remove" : "Removed"} ${formatCount(removed.length, "run")}${limit}.`);
  for (const { run, why } of spared) print(`Run ${run.id} stays: ${SPARED[why]}.`);
  return EXIT.succeeded;
}
