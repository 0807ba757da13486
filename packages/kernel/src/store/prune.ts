import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { RunEvent } from "@lanebook/engine";
import type { Database } from "./database.ts";
import { type RunRow, type RunSummary, summaryOf } from "./history.ts";

/** With both limits, a run goes only if it is past both. With neither, every run that may go does. */
export interface PruneOptions {
  project?: string;
  /** Counted from a run's last event. */
  olderThanMs?: number;
  /** How many of each pipeline's newest runs stay. */
  keep?: number;
  dryRun?: boolean;
}

export interface Pruned {
  removed: RunSummary[];
  /** Past the limits, but still needed. `borrowed`: a run that stays uses its files. */
  spared: { run: RunSummary; why: "live" | "parked" | "borrowed" }[];
}

/** Notes the other runs whose files a result points at, so that pruning keeps them. */
export function trackLoans(database: Database, run: string, event: RunEvent): void {
  if (event.type !== "cell-ended" && event.type !== "cell-borrowed") return;
  for (const lender of [event.result?.log?.split("/")[0], event.result?.output?.file?.split("/")[1]]) {
    if (lender && lender !== run) database.run("INSERT OR IGNORE INTO loans VALUES (?, ?)", run, lender);
  }
}

type IsAlive = (owner: string | null) => boolean;

export function pruneRuns(database: Database, home: string, isAlive: IsAlive, options: PruneOptions): Pruned {
  const pruned = database.transaction(() => {
    const chosen = choose(database, isAlive, options);
    if (!options.dryRun && chosen.removed.length > 0) forget(database, chosen.removed);
    return chosen;
  });
  // Files go after rows, so that a crash between the two leaves nothing that points at a missing file.
  if (!options.dryRun) removeForgottenFolders(database, join(home, "runs"));
  return pruned;
}

function choose(database: Database, isAlive: IsAlive, { project, olderThanMs, keep = 0 }: PruneOptions): Pruned {
  const rows = database.all<RunRow>(
    `SELECT * FROM (
       SELECT *, row_number() OVER (PARTITION BY path ORDER BY number DESC) AS place
       FROM runs WHERE project = coalesce(?, project)
     ) WHERE place > ? AND updated_at < ? ORDER BY number DESC`,
    project ?? null,
    keep,
    olderThanMs === undefined ? Number.MAX_SAFE_INTEGER : Date.now() - olderThanMs,
  );
  const going = new Map<string, RunSummary>();
  const spared: Pruned["spared"] = [];
  for (const row of rows) {
    const run = summaryOf(row);
    if (row.status === "running" || isAlive(row.owner)) spared.push({ run, why: "live" });
    else if (row.status === "waiting") spared.push({ run, why: "parked" });
    else going.set(run.id, run);
  }
  const loans = database.all<{ borrower: string; lender: string }>("SELECT * FROM loans");
  // A lender that stays may be a borrower too.
  for (let before = -1; before !== going.size;) {
    before = going.size;
    for (const { borrower, lender } of loans) {
      const run = going.get(lender);
      if (!run || going.has(borrower)) continue;
      going.delete(lender);
      spared.push({ run, why: "borrowed" });
    }
  }
  return { removed: [...going.values()], spared };
}

function forget(database: Database, runs: RunSummary[]): void {
  // An empty last row keeps SQLite from using a row's id again, which those who follow changes count on.
  const sql = "INSERT INTO events (run, seq, body) SELECT 0, max(id), '' FROM events";
  database.run("DELETE FROM events WHERE run = 0 AND id < ?", Number(database.run(sql).lastInsertRowid));
  const ids = JSON.stringify(runs.map(({ id }) => id));
  const among = "IN (SELECT value FROM json_each(?))";
  database.run(`DELETE FROM events WHERE run IN (SELECT number FROM runs WHERE id ${among})`, ids);
  database.run(`DELETE FROM runs WHERE id ${among}`, ids);
  database.run(`DELETE FROM cache WHERE run ${among}`, ids);
  database.run(`DELETE FROM loans WHERE borrower ${among}`, ids);
  database.run(`DELETE FROM inbox WHERE run ${among}`, ids);
  database.run("DELETE FROM latest WHERE NOT EXISTS (SELECT 1 FROM events WHERE id = event)");
  database.run(
    `DELETE FROM scopes WHERE NOT EXISTS (SELECT 1 FROM latest WHERE scope = id)
     AND path NOT IN (SELECT path FROM runs WHERE owner IS NOT NULL)`,
  );
  database.run("INSERT OR IGNORE INTO forgotten SELECT value FROM json_each(?)", ids);
}

/** Only folders of runs that this database once held: after a fresh start, the others still belong to the old one. */
function removeForgottenFolders(database: Database, folder: string): void {
  const forgotten = database.all<{ run: string }>("SELECT run FROM forgotten").map(({ run }) => run);
  if (forgotten.length === 0) return;
  const present = new Set(existsSync(folder) ? readdirSync(folder) : []);
  for (const run of forgotten) if (present.has(run)) rmSync(join(folder, run), { recursive: true, force: true });
  database.run("DELETE FROM forgotten WHERE run IN (SELECT value FROM json_each(?))", JSON.stringify(forgotten));
}
