import type { RunEvent } from "@lanebook/engine";
import type { Database } from "./database.ts";

/** The events that name a pipeline's file. Found by their text, so that the others need not be parsed. */
const NAMING_EVENTS = `SELECT id, body FROM events WHERE run IN (SELECT number FROM runs WHERE path = ?)
  AND (seq = 1 OR instr(body, '"type":"run-resumed"'))`;

/**
 * Gives a pipeline's runs, results, cache, estimates and spending to its new path, in place of the results of any
 * file that was there before. None of its runs may be going. Triggers stay behind: they were agreed to for that path.
 */
export function movePipeline(database: Database, from: string, to: string): void {
  if (from === to) return;
  database.transaction(() => {
    for (const { id, body } of database.all<{ id: number; body: string }>(NAMING_EVENTS, from)) {
      const event = JSON.parse(body) as RunEvent;
      if (event.type !== "run-started" && event.type !== "run-resumed") continue;
      if (event.type === "run-started") event.header.path = to;
      const { [from]: source = "", ...others } = event.sources;
      event.sources = { ...others, [to]: source };
      database.run("UPDATE events SET body = ? WHERE id = ?", JSON.stringify(event), id);
    }
    database.run("UPDATE runs SET path = ?, summary = json_set(summary, '$.path', ?) WHERE path = ?", to, to, from);

    database.run("DELETE FROM latest WHERE scope IN (SELECT id FROM scopes WHERE path = ?)", to);
    for (const table of ["scopes", "samples", "cache"]) {
      database.run(`DELETE FROM ${table} WHERE path = ?`, to);
      database.run(`UPDATE ${table} SET path = ? WHERE path = ?`, to, from);
    }
    // Where both files spent on the same cell and day, the two rows stay apart and the totals stay right.
    database.run("UPDATE OR IGNORE cell_spend SET path = ? WHERE path = ?", to, from);
  });
}
