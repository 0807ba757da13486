import { relative } from "node:path";
import { inertLine } from "./inert.ts";

/** Relative to the current folder, if that is shorter. */
export function shownPath(path: string): string {
  const near = relative(process.cwd(), path) || ".";
  return inertLine(near.length < path.length ? near : path);
}

function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (inertLine(word) === word) return `'${word.replaceAll("'", "'\\''")}'`;
  return `$'${[...Buffer.from(word)].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("")}'`;
}

/** A command that can be pasted into a shell as it stands. */
export function commandLine(...words: string[]): string {
  return ["lanebook", ...words.map(quoted)].join(" ");
}
