import { floorIndex } from "../diagnostics/position.ts";
import type { Cell, Pipeline, Span } from "../model.ts";
import { makeRoom, parentOf } from "./fences.ts";
import {
  dedent,
  indentLines,
  insertLines,
  lineEnding,
  removeLines,
  toLf,
  trimBlankLines,
  trimLines,
  withEndings,
} from "./lines.ts";
import { insertAt, narrowPatch, type Patch, replace, slice } from "./patch.ts";
import { longestColons, longestMarker, printFence } from "./print.ts";

/** The lines that an editor shows, without the last one's ending, and the indentation that it hides. */
export function bodyPlace({ source }: Pipeline, { syntax }: Cell): { span: Span; indent: number } | undefined {
  const { code, body, indent } = syntax;
  if (!code) return body && { span: trimLines(source, body), indent };
  const length = slice(source, code.content).replace(/\r?\n$/, "").length;
  return { span: { start: code.content.start, end: code.content.start + length }, indent: code.indent };
}

/** The script, prompt, question or message, with LF endings and no indentation. */
export function bodyOf(pipeline: Pipeline, cell: Cell): string {
  const place = bodyPlace(pipeline, cell);
  return place ? dedent(toLf(slice(pipeline.source, place.span)), place.indent) : "";
}

/** Gives where an offset of the source falls in `bodyOf`, or nothing if it is outside the body. */
export function bodyLocator(pipeline: Pipeline, cell: Cell): (offset: number) => number | undefined {
  const place = bodyPlace(pipeline, cell);
  if (!place) return () => undefined;
  const { span, indent } = place;
  const unseen = new RegExp(`\\r(?=\\n)${indent > 0 ? `|(?<=^ {0,${indent - 1}}) ` : ""}`, "gm");
  const hidden = [-1, ...[...slice(pipeline.source, span).matchAll(unseen)].map(({ index }) => index)];
  return (offset) => {
    const inside = offset - span.start;
    return inside < 0 || offset > span.end ? undefined : inside - floorIndex(hidden, inside - 1);
  };
}

/** Rewrites only the lines that differ, so that the others keep their own endings and indentation. */
function rewriteLines(source: string, span: Span, indent: number, text: string): Patch[] {
  const old = slice(source, span).split(/(?<=\n)/);
  const wanted = text.split(/(?<=\n)/);
  const equal = (raw = "", line?: string): boolean => dedent(toLf(raw), indent) === line;
  const shared = Math.min(old.length, wanted.length);
  let head = 0;
  let tail = 0;
  while (head < shared && equal(old[head], wanted[head])) head++;
  while (head + tail < shared && equal(old.at(-1 - tail), wanted.at(-1 - tail))) tail++;
  const start = span.start + old.slice(0, head).join("").length;
  const end = span.end - old.slice(old.length - tail).join("").length;
  const changed = indentLines(wanted.slice(head, wanted.length - tail).join(""), indent);
  const ending = /\r?\n/.exec(source.slice(start, end + 2))?.[0] ?? lineEnding(source);
  return narrowPatch(source, { start, end }, withEndings(changed, ending));
}

/** Puts lines into a cell, at `offset` or else first. A leaf gains a closing line for them. */
export function addInner(pipeline: Pipeline, cell: Cell, text: string, offset?: number): Patch[] {
  const { source } = pipeline;
  const { form, colons, opening, indent } = cell.syntax;
  if (form === "container") {
    return [insertLines(source, offset ?? opening.end, indentLines(text, indent)), ...makeRoom(pipeline, cell, text)];
  }
  const fence = ":".repeat(Math.max(3, longestColons(text) + 1));
  const lines = withEndings(indentLines(`\n\n${text}\n\n${fence}`, indent), lineEnding(source));
  return [replace(colons, fence), insertAt(opening.end, lines), ...makeRoom(pipeline, parentOf(pipeline, cell), fence)];
}

function setCode(pipeline: Pipeline, cell: Cell, code: string): Patch[] {
  const { source } = pipeline;
  const fence = cell.syntax.code;
  const place = bodyPlace(pipeline, cell);
  if (!fence || !place) return [];
  const patches = rewriteLines(source, place.span, fence.indent, code);
  if (patches.length === 0) return [];
  if (fence.content.start === fence.content.end) patches.push(insertAt(fence.content.end, lineEnding(source)));
  else if (!code) return [replace(fence.content, "")];

  const character = source.charAt(fence.marker.start);
  const missing = longestMarker(code, character) + 1 - (fence.marker.end - fence.marker.start);
  if (missing > 0) {
    const closing = source.indexOf(character, fence.content.end);
    patches.push(insertAt(fence.marker.start, character.repeat(missing)));
    if (closing >= 0 && closing < fence.span.end) patches.push(insertAt(closing, character.repeat(missing)));
  }
  return [...patches, ...makeRoom(pipeline, cell, code)];
}

/** The inverse of `bodyOf`. Text that is not code loses the blank lines at its ends. */
export function setBody(pipeline: Pipeline, cell: Cell, body: string): Patch[] {
  if (cell.syntax.code) return setCode(pipeline, cell, toLf(body));
  const { source } = pipeline;
  const text = trimBlankLines(toLf(body));
  const place = bodyPlace(pipeline, cell);
  if (!place || place.span.start === place.span.end) {
    if (!text) return [];
    const lines = cell.kind === "shell" ? printFence("bash", toLf(body)) : text;
    return addInner(pipeline, cell, lines, cell.syntax.optionsFence?.span.end);
  }
  if (!text) return [removeLines(source, place.span)];
  return [...rewriteLines(source, place.span, place.indent, text), ...makeRoom(pipeline, cell, text)];
}

export function setLanguage({ source }: Pipeline, { syntax }: Cell, language: string): Patch[] {
  return syntax.code ? narrowPatch(source, syntax.code.language, language) : [];
}
