import type { Cell, CellId, ContainerKind, Pipeline, Span } from "../model.ts";
import { parsePipeline } from "../parse.ts";
import { containerAt, makeRoom } from "./fences.ts";
import {
  dedent,
  indentLines,
  insertLines,
  lineEnding,
  lineStart,
  removeLines,
  toLf,
  trimBlankLines,
  trimLines,
  withEndings,
} from "./lines.ts";
import { freshId, pinIds, renameMentions, writeId } from "./names.ts";
import { applyPatches, insertAt, type Patch, patchedSlice, replace, shiftOf, slice } from "./patch.ts";
import { type CellDraft, longestColons, printCell } from "./print.ts";

export interface Edit {
  patches: Patch[];
  /** What the edit put in or moved, in the patched source. */
  placed?: Span;
}

const inside = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** An id such as `shell-2` counts cells, so any change of structure may give it to another. */
function pinPositions(pipeline: Pipeline): Patch[] {
  return pinIds(
    pipeline,
    [...pipeline.byId.values()].filter(({ title }) => !title),
  );
}

/** The columns by which cells at the offset are indented, as inside a list item. */
function indentAt(pipeline: Pipeline, offset: number): number {
  const { source, cells } = pipeline;
  const container = containerAt(pipeline, offset);
  const siblings = container?.children ?? cells;
  const above = siblings.findLast(({ span }) => span.end <= offset);
  const below = siblings.find(({ span }) => span.start >= offset);
  if (below && !source.slice(offset, below.span.start).trim()) return below.syntax.indent;
  if (above && !source.slice(above.span.end, offset).trim()) return above.syntax.indent;
  return container?.syntax.indent ?? 0;
}

function indentOf(pipeline: Pipeline, span: Span): number {
  const own = trimLines(pipeline.source, span);
  const first = [...pipeline.byId.values()].find((cell) =>
    inside(own, { start: cell.span.start, end: cell.span.start }),
  );
  return first && first.span.start - first.syntax.indent === own.start ? first.syntax.indent : 0;
}

function place(pipeline: Pipeline, offset: number, text: string, others: Patch[]): Edit {
  const lines = indentLines(text, indentAt(pipeline, offset));
  const { placed, ...insertion } = insertLines(pipeline.source, offset, lines);
  const rest = [...others, ...makeRoom(pipeline, containerAt(pipeline, offset), text)];
  const shift = shiftOf(rest.filter(({ end }) => end <= insertion.start));
  return { patches: [...rest, insertion], placed: { start: placed.start + shift, end: placed.end + shift } };
}

/** `offset` is a place between blocks or between the lines of prose. The cell gets a free id, from its own or its kind. */
export function insertCell(pipeline: Pipeline, offset: number, draft: CellDraft): Edit {
  const id = freshId(pipeline.byId, draft.id ?? draft.kind);
  return place(pipeline, offset, printCell({ ...draft, id }), pinPositions(pipeline));
}

/** The markdown of whole sibling blocks, for the clipboard. */
export function copyBlocks(pipeline: Pipeline, span: Span): string {
  const { source } = pipeline;
  return `${dedent(toLf(slice(source, trimLines(source, span))), indentOf(pipeline, span))}\n`;
}

/** Inserts cells and prose. A cell whose id is taken gets another, and references among the pasted cells follow. */
export function pasteBlocks(pipeline: Pipeline, offset: number, markdown: string): Edit {
  const pasted = parsePipeline(trimBlankLines(toLf(markdown)));
  if (!pasted.source) return { patches: [] };
  const taken = new Set<CellId>([...pipeline.byId.keys(), ...pasted.byId.keys()]);
  const renamed = new Map<CellId, CellId>();
  const patches = pinIds(
    pasted,
    [...pasted.byId.values()].filter(({ id, title }) => !title && !pipeline.byId.has(id)),
  );
  for (const cell of pasted.byId.values()) {
    if (!pipeline.byId.has(cell.id)) continue;
    const id = freshId(taken, cell.id);
    taken.add(id);
    renamed.set(cell.id, id);
    patches.push(writeId(pasted, cell, id));
  }
  const text = applyPatches(pasted.source, [...patches, ...renameMentions(pasted, "cell", renamed)]);
  return place(pipeline, offset, text, pinPositions(pipeline));
}

export function duplicateBlocks(pipeline: Pipeline, span: Span): Edit {
  return pasteBlocks(pipeline, span.end, copyBlocks(pipeline, span));
}

export function deleteBlocks(pipeline: Pipeline, span: Span): Edit {
  const pins = pinPositions(pipeline).filter((pin) => !inside(span, pin));
  return { patches: [...pins, removeLines(pipeline.source, span)] };
}

/** Moves whole sibling blocks to `offset`, which may be in another container. Moving them into themselves does nothing. */
export function moveBlocks(pipeline: Pipeline, span: Span, offset: number): Edit {
  const { source } = pipeline;
  const own = trimLines(source, span);
  const removal = removeLines(source, own);
  const target = insertLines(source, offset, "").start;
  if (removal.start <= target && target <= removal.end) return { patches: [] };
  const pins = pinPositions(pipeline);
  const text = patchedSlice(
    source,
    own,
    pins.filter((pin) => inside(own, pin)),
  );
  const others = [...pins.filter((pin) => !inside(own, pin)), removal];
  return place(pipeline, offset, dedent(text, indentOf(pipeline, own)), others);
}

/** Puts an opening line before the lines of `span` and a closing one after them. */
function enclose(pipeline: Pipeline, span: Span, opening: string, indent: number): Edit {
  const { source } = pipeline;
  const own = trimLines(source, span);
  const colons = ":".repeat(Math.max(3, longestColons(slice(source, own)) + 1, longestColons(opening)));
  const print = (text: string): string => withEndings(indentLines(text, indent), lineEnding(source));
  const inner = [
    insertAt(own.start, print(`${opening.replace(/^:+/, colons)}\n\n`)),
    insertAt(own.end, print(`\n\n${colons}`)),
  ];
  const others = [...pinPositions(pipeline), ...makeRoom(pipeline, containerAt(pipeline, own.start), colons)];
  const start = own.start + shiftOf(others.filter(({ end }) => end < own.start));
  const end = own.end + shiftOf([...inner, ...others.filter((patch) => patch.end <= own.end)]);
  return { patches: [...others, ...inner], placed: { start, end } };
}

export function wrapBlocks(pipeline: Pipeline, span: Span, draft: CellDraft & { kind: ContainerKind }): Edit {
  const printed = printCell({ ...draft, id: freshId(pipeline.byId, draft.id ?? draft.kind), children: [] });
  return enclose(pipeline, span, printed.slice(0, printed.lastIndexOf("\n\n")), indentOf(pipeline, span));
}

/** Takes a container away and leaves its cells in its place. */
export function unwrapCell(pipeline: Pipeline, cell: Cell): Edit {
  const { source } = pipeline;
  const whole = trimLines(source, cell.span);
  const kept = cell.syntax.body && trimLines(source, cell.syntax.body);
  if (!kept || kept.start === kept.end) return deleteBlocks(pipeline, whole);
  const pins = pinPositions(pipeline).filter((pin) => inside(kept, pin) || !inside(whole, pin));
  const start = whole.start + shiftOf(pins.filter(({ end }) => end < whole.start));
  const length = kept.end - kept.start + shiftOf(pins.filter((pin) => inside(kept, pin)));
  return {
    patches: [
      ...pins,
      replace({ start: whole.start, end: kept.start }, ""),
      replace({ start: kept.end, end: whole.end }, ""),
    ],
    placed: { start, end: start + length },
  };
}

/** Makes a shell cell of the plain code fence that starts at `offset`, which keeps every byte. */
export function fenceToCell(pipeline: Pipeline, offset: number): Edit {
  const { source } = pipeline;
  const start = lineStart(source, offset);
  const match = /^( *)((`|~)\3{2,}).*\r?\n(?:.*\r?\n)*? *\2\3*[ \t]*$/my.exec(source.slice(start));
  if (!match) return { patches: [] };
  const span = { start, end: start + match[0].length };
  return enclose(pipeline, span, `:::shell{#${freshId(pipeline.byId, "shell")}}`, match[1]?.length ?? 0);
}
