import { formatCount } from "@lanebook/engine";
import { findProject, openStore, pruneWorktrees, readSettings } from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { inertLine } from "../output/inert.ts";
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

export async function prune({ olderThan, keep, all, dryRun, json }: PruneOptions): Promise<Ending> {
  const store = openStore();
  const read = readSettings(store.home);
  if (isRefusal(read)) return read;
  const days =
    olderThan === undefined && keep === undefined ? (read.settings.retentionDays ?? DEFAULT_DAYS) : undefined;
  const olderThanMs = days === undefined ? olderThan : days * DAY_MS;
  const project = all ? undefined : findProject(".");
  const { removed, spared } = store.prune({ project, olderThanMs, keep, dryRun });
  const worktrees = await pruneWorktrees(store, { project, dryRun });

  if (json) {
    const reasons = spared.map(({ run, why }) => ({ run: run.id, why }));
    printJson({ dryRun, removed: removed.map(({ id }) => id), spared: reasons, worktrees });
    return EXIT.succeeded;
  }
  if (dryRun && removed.length > 0) print(`${runTable(removed)}\n`);
  const limit = days === undefined ? "" : ` older than ${formatCount(days, "day")}`;
  const idle = worktrees.removed.length > 0 ? `, and ${formatCount(worktrees.removed.length, "worktree")}` : "";
  print(`${dryRun ? "Would remove" : "Removed"} ${formatCount(removed.length, "run")}${limit}${idle}.`);
  for (const { folder, holds } of worktrees.kept) print(inertLine(`Worktree ${folder} stays: it holds ${holds}.`));
  for (const { run, why } of spared) print(`Run ${run.id} stays: ${SPARED[why]}.`);
  return EXIT.succeeded;
}
