import type { Key, Result, RunEvent, RunSettings, RunState } from "@lanebook/engine";
import type { Database } from "./database.ts";

export type Given = Pick<RunSettings, "inputs" | "variables">;

export interface LatestResult {
  run: string;
  result: Result;
  /** When the cell ended. */
  at: number;
}

export function hasStandIns({ stubs, replay }: RunSettings): boolean {
  return stubs !== undefined || replay !== undefined;
}

function givenText(given?: Given): string {
  if (!given) return "";
  const sorted = (values: Record<string, string>): unknown =>
    Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify([sorted(given.inputs), sorted(given.variables)]);
}

/** The scopes that a run's results go to: that of its pipeline, and that of its inputs and variables. */
export function scopesOf(database: Database, { path, settings }: RunState): number[] {
  if (hasStandIns(settings)) return [];
  return ["", givenText(settings)].map(
    (given) =>
      database.get<{ id: number }>("SELECT id FROM scopes WHERE path = ? AND given = ?", path, given)?.id ??
      Number(database.run("INSERT INTO scopes (path, given) VALUES (?, ?)", path, given).lastInsertRowid),
  );
}

/** `row` is where the event is stored. Pointing at it saves writing a result three times. */
export function trackLatest(database: Database, scopes: number[], state: RunState, event: RunEvent, row: number): void {
  for (const scope of scopes) {
    const drop = (key: Key): unknown => database.run("DELETE FROM latest WHERE scope = ? AND key = ?", scope, key);
    if (event.type === "cell-ended" && event.result) {
      database.run("INSERT OR REPLACE INTO latest VALUES (?, ?, ?)", scope, event.key, row);
    } else if (event.type === "results-discarded") {
      Object.keys(event.reasons).forEach(drop);
    } else if (event.type === "attempt-started" && !state.instances.get(event.key)?.result) {
      // A cell that only runs to restore what it leaves behind still has its result.
      drop(event.key);
    }
  }
}

export function readLatest(database: Database, path: string, given?: Given): Map<Key, LatestResult> {
  const rows = database.all<{ run: string; body: string }>(
    `SELECT runs.id AS run, body FROM scopes
     JOIN latest ON scope = scopes.id JOIN events ON events.id = event JOIN runs ON number = events.run
     WHERE scopes.path = ? AND given = ?`,
    path,
    givenText(given),
  );
  return new Map(
    rows.map(({ run, body }) => {
      const { key, result, at } = JSON.parse(body) as { key: Key; result: Result; at: number };
      return [key, { run, result, at }];
    }),
  );
}
