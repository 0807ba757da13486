import { nearest } from "../diagnostics/nearest.ts";
import { isKind, KIND_NAMES } from "../kinds/table.ts";
import type { Kind, Span } from "../model.ts";
import type { Line } from "./lines.ts";

/** A line that starts with two colons or more and a name: one of our cells, or some other tool's directive. */
export interface Marker {
  colons: number;
  name: string;
  nameSpan: Span;
  kind: Kind | undefined;
  /** What follows the name, trimmed. */
  rest: string;
}

/** MyST and Pandoc write the name in braces, which leaves it empty here. */
const NAME = /[ \t]*([^\s[{:]+|(?=[[{]))/y;

export function markerAt(line: Line, at: number): Marker | undefined {
  const { source } = line;
  if (source[at] !== ":" || source[at + 1] !== ":") return undefined;
  const colons = line.run(at);
  NAME.lastIndex = at + colons;
  const name = NAME.exec(source)?.[1];
  if (name === undefined) return undefined;
  const end = NAME.lastIndex;
  const lower = name.toLowerCase();
  const rest = source.slice(end, line.end).trim();
  // `::group::Build` is GitHub Actions' log syntax, and `:: shell scripts` a comment in a batch file.
  const ours =
    isKind(lower) && !rest.startsWith("::") && (colons > 2 || end === at + 2 + name.length || !/^\w/.test(rest));
  return { colons, name, nameSpan: { start: end - name.length, end }, kind: ours ? lower : undefined, rest };
}

/** What people who know other runners type for our kinds. */
const SYNONYMS = new Map<string, Kind>([
  ["bash", "shell"],
  ["sh", "shell"],
  ["claude", "ai"],
  ["ia", "ai"],
  ["approve", "approval"],
  ["approval-gate", "approval"],
  ["sub-pipeline", "pipeline"],
  ["foreach", "each"],
  ["for-each", "each"],
]);
/** These are also what documentation tools call their tabs and boxes, so they count only with an id. */
const WEAK_SYNONYMS = new Map<string, Kind>([
  ["run", "shell"],
  ["script", "shell"],
  ["python", "shell"],
  ["agent", "ai"],
  ["prompt", "ai"],
  ["llm", "ai"],
  ["al", "ai"],
  ["confirm", "approval"],
  ["gate", "approval"],
  ["while", "loop"],
  ["repeat", "loop"],
]);
/** Names one slip from ours that other tools really use. */
const FOREIGN = new Set(["api", "aim", "gif", "gist", "grid", "look", "loom", "spell", "timeline"]);

/** The kind that a directive which is not ours was probably meant to be. */
export function intendedKind({ name, rest }: Marker): Kind | undefined {
  const lower = name.toLowerCase();
  if (FOREIGN.has(lower) || isKind(lower)) return undefined;
  // `:::shell#build`, `:::shell(build)` and `:::{shell}`.
  const [, glued = ""] = /^\{?([a-z]+)[#(.,=}]/.exec(lower || rest) ?? [];
  if (isKind(glued)) return glued;
  const guess = SYNONYMS.get(lower) ?? (rest.includes("{#") ? WEAK_SYNONYMS.get(lower) : undefined);
  return guess ?? (nearest(lower, KIND_NAMES) as Kind | undefined);
}

export const hasOurOptions = ({ rest }: Marker): boolean =>
  /[{ ](?:needs=|retry=|allow-failure|on=failure|on=always)/.test(rest);

const DISGUISE =
  /([\u00a0\u2000-\u200f\u202f\u2060\u3000\ufeff][ \u00a0\u2000-\u200f\u202f\u2060\u3000\ufeff]{0,20}::+|:|：：+)([a-z]+)(?:[[{]|[ \t]*$)/imy;

/** The fix for a line that a person would take for a cell although it has no marker. */
export function disguisedCell({ source }: Line, at: number): string | undefined {
  DISGUISE.lastIndex = at;
  const [, start = "", name = ""] = DISGUISE.exec(source) ?? [];
  if (!isKind(name.toLowerCase())) return undefined;
  return start.endsWith("::")
    ? "Remove the invisible characters before its colons."
    : "Start it with `:::`, or with `::` if it has no body.";
}
