import { refusal } from "../project/refusal.ts";
import type { Refusal } from "../runs/requests.ts";
import type { Database } from "./database.ts";

// No vowels, so that an id spells no word, and nothing that looks like another character.
const LETTERS = "bcdfghjkmnpqrstvwxz";
const CHARACTERS = `${LETTERS}23456789`;

/** Random from its first character, so that a short prefix tells it apart; that is a letter, so it is never a number. */
export function randomName(): string {
  const pick = (from: string): string => from.charAt(Math.floor(Math.random() * from.length));
  return pick(LETTERS) + Array.from({ length: 7 }, () => pick(CHARACTERS)).join("");
}

export function findRunId(database: Database, given: string, project?: string): { id: string } | Refusal {
  const prefix = given.trim().toLowerCase();
  if (prefix === "last") {
    const last = project
      ? database.get<{ id: string }>("SELECT id FROM runs WHERE project = ? ORDER BY number DESC LIMIT 1", project)
      : database.get<{ id: string }>("SELECT id FROM runs ORDER BY number DESC LIMIT 1");
    const message = `nothing has run${project ? ` in ${project}` : ""} yet`;
    return last ?? refusal("unknown-run", message, "Start a run with `lanebook run FILE`.");
  }
  const sql = "SELECT id FROM runs WHERE id >= ? AND id < ? ORDER BY id LIMIT 6";
  const matches = prefix ? database.all<{ id: string }>(sql, prefix, `${prefix}\u{10ffff}`) : [];
  const [first] = matches;
  if (!first) return refusal("unknown-run", `there is no run "${given}"`, "List the runs with `lanebook runs`.");
  if (matches.length === 1 || first.id === prefix) return first;
  const names = matches.map(({ id }, index) => (index < 5 ? id : "…")).join(", ");
  return refusal("ambiguous-run", `"${given}" starts more than one run: ${names}`, "Give more of the id.");
}
