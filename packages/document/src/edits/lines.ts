import type { Span } from "../model.ts";
import { insertAt, narrowPatch, type Patch, replace, slice } from "./patch.ts";

export const BOM = "\uFEFF";

/** New lines end as the document's first line does. */
export function lineEnding(source: string): string {
  return source[source.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

export function toLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

export function withEndings(text: string, ending: string): string {
  return text.replace(/\r?\n/g, ending);
}

export function lineStart(source: string, offset: number): number {
  const start = offset === 0 ? 0 : source.lastIndexOf("\n", offset - 1) + 1;
  return start === 0 && source.startsWith(BOM) ? 1 : start;
}

/** Before the line's ending. */
export function lineEnd(source: string, offset: number): number {
  const end = source.indexOf("\n", offset);
  if (end < 0) return source.length;
  return end > offset && source[end - 1] === "\r" ? end - 1 : end;
}

const isBlank = (character: string | undefined): boolean => character !== undefined && " \t\r\n".includes(character);

/** `span` less the blank lines at each end and its last line ending. Empty, at its start, if it is all blank. */
export function trimLines(source: string, span: Span): Span {
  const from = span.start === 0 && source.startsWith(BOM) ? 1 : span.start;
  let first = from;
  let last = span.end;
  while (first < last && isBlank(source[first])) first++;
  if (first >= last) return { start: from, end: from };
  while (isBlank(source[last - 1])) last--;
  return { start: Math.max(from, lineStart(source, first)), end: Math.min(span.end, lineEnd(source, last)) };
}

export function trimBlankLines(text: string): string {
  return slice(text, trimLines(text, { start: 0, end: text.length }));
}

/** The blank lines on both sides of `span`, and it: from the end of the text above to the start of the text below. */
function withBlankLines(source: string, span: Span): Span {
  const top = lineStart(source, 0);
  const above = trimLines(source, { start: top, end: Math.max(top, span.start) }).end;
  let below = span.end;
  while (isBlank(source[below])) below++;
  return { start: above, end: below === source.length ? below : Math.max(span.end, lineStart(source, below)) };
}

/** Puts whole lines in at `offset`, a line's start or end, with a blank line on each side where there is none. */
export function insertLines(source: string, offset: number, text: string): Patch & { placed: Span } {
  const ending = lineEnding(source);
  const blank = withBlankLines(source, { start: offset, end: offset });
  const space = slice(source, blank);
  const atTop = blank.start === lineStart(source, 0);
  const before = atTop ? "" : ending + ending;
  const lines = withEndings(text, ending);
  const breaks = space.split("\n").length - 1;
  const missing = blank.end === source.length ? Number(atTop && breaks === 0) : 2 - breaks;
  const start = blank.start + before.length;
  const after = ending.repeat(Math.max(0, missing));
  return { ...insertAt(blank.start, before + lines + after), placed: { start, end: start + lines.length } };
}

/** Takes out the lines of `span` and the blank lines above them, so that it undoes `insertLines`. */
export function removeLines(source: string, span: Span): Patch {
  const own = trimLines(source, span);
  const blank = withBlankLines(source, own);
  if (blank.start === lineStart(source, 0)) return replace(blank, "");
  const breaks = (start: number, end: number): number => source.slice(start, end).split("\n").length - 1;
  const [above, below] = [breaks(blank.start, own.start), breaks(own.end, blank.end)];
  if (blank.end < source.length && above > below) return replace({ start: own.start, end: blank.end }, "");
  // With no blank line on either side, the paragraphs around would become one.
  const joins = above === 1 && below === 1 && /^\s*[^\s:]/.test(source.slice(blank.end, lineEnd(source, blank.end)));
  return replace({ start: blank.start, end: own.end }, joins ? lineEnding(source) : "");
}

/** Makes `text` the content of the lines in `span`, which may be blank or none, and keeps the blank lines around. */
export function replaceLines(source: string, span: Span, text: string): Patch[] {
  const old = trimLines(source, span);
  const wanted = trimBlankLines(text);
  if (old.start === old.end) return wanted ? [insertLines(source, old.start, wanted)] : [];
  return wanted ? narrowPatch(source, old, wanted) : [removeLines(source, old)];
}

export function indentLines(text: string, columns: number): string {
  return columns === 0 ? text : text.replace(/^(?=[^\r\n])/gm, " ".repeat(columns));
}

export function dedent(text: string, columns: number): string {
  return columns === 0 ? text : text.replace(new RegExp(`^ {1,${columns}}`, "gm"), "");
}
