import { lineEnding } from "@lanebook/document";
import { hunksBetween } from "../prose/hunks.ts";

const linesOf = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

/** What a text area makes of a file: it knows one line ending, and would hide a byte order mark among the text. */
export const asTyped = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n");

/** `typed`, with the bytes that `original` has for every line that was not edited. */
export function withBytesOf(original: string, typed: string): string {
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  const before = linesOf(original.slice(mark.length));
  const after = linesOf(typed);
  const ending = lineEnding(original);
  let text = mark;
  let done = 0;
  for (const { from, to, newFrom, newTo } of hunksBetween(linesOf(asTyped(original)), after)) {
    text += before.slice(done, from).join("") + after.slice(newFrom, newTo).join("").replaceAll("\n", ending);
    done = to;
  }
  return text + before.slice(done).join("");
}
