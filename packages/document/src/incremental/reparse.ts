import { readCell } from "../cells/cell.ts";
import { type Undeclared, warnOfUndeclared } from "../cells/cells.ts";
import { readWritten } from "../cells/syntax.ts";
import { Reporter } from "../diagnostics/reporter.ts";
import { isContainer } from "../kinds/table.ts";
import type { Block, Cell, CellId, Pipeline, Span } from "../model.ts";
import { isTooLarge, type Parsed, parseWhole } from "../parse.ts";
import { readHeaders } from "../syntax/header.ts";
import { scan } from "../syntax/scan.ts";
import { Shift } from "./shift.ts";

export interface Parser {
  parse(source: string): Pipeline;
}

/**
 * A parser for a document that is being edited. It gives what `parsePipeline` would, but after an edit that concerns
 * one block alone it reads only that block. Cells above the edit are the same objects as before.
 */
export function createParser(): Parser {
  let last: Parsed | undefined;
  return {
    parse(source) {
      if (last?.pipeline.source === source) return last.pipeline;
      const pipeline = last && reparse(last, source);
      last = last && pipeline ? { ...last, pipeline } : parseWhole(source);
      return last.pipeline;
    },
  };
}

/** With one of these, how one block reads can depend on another's lines. */
const FAR_REACHING = new Set([
  "closed-early",
  "unclosed-code",
  "unclosed-cell",
  "ambiguous-comment",
  "repeated-id",
  "limit",
  "no-cells",
]);

function reparse(last: Parsed, source: string): Pipeline | undefined {
  const old = last.pipeline;
  const block = blockAround(old.blocks, changeBetween(old.source, source));
  if (!block || block.type === "frontmatter" || isTooLarge(source)) return undefined;
  const frontmatterEnd = old.blocks[0]?.type === "frontmatter" ? old.blocks[0].span.end : 0;
  const unsettled = old.diagnostics.some(
    ({ code, span }) =>
      FAR_REACHING.has(code) ||
      (span.start < frontmatterEnd && code !== "unknown-key") ||
      (span.start >= block.span.start && span.start <= block.span.end),
  );
  if (unsettled) return undefined;

  const by = source.length - old.source.length;
  const span = { start: block.span.start, end: block.span.end + by };
  let edited: Block = { type: "prose", span };
  if (block.type === "cell") {
    const cell = rereadCell(last, block.cell, source, span);
    if (!cell) return undefined;
    edited = { type: "cell", span, cell, children: [] };
  } else if (!isInert(old.source, block.span) || !isInert(source, span)) return undefined;

  const shift = new Shift(block.span, by);
  const byId = new Map<CellId, Cell>();
  const keep = (cell: Cell) => {
    byId.set(cell.id, cell);
    cell.children.forEach(keep);
  };
  const move = (each: Block): Block => {
    if (each === block) return edited;
    if (each.span.end <= block.span.start) return each;
    if (each.type !== "cell") return { type: each.type, span: shift.span(each.span) };
    const childless = each.children.length === 0;
    const children = childless ? each.children : each.children.map(move);
    const cell = shift.cell(each.cell, childless ? each.cell.children : cellsOf(children));
    return { type: "cell", span: shift.span(each.span), cell, children };
  };
  const blocks = old.blocks.map(move);
  const cells = cellsOf(blocks);
  cells.forEach(keep);
  const diagnostics = old.diagnostics.map((each) => ({ ...each, span: shift.span(each.span) }));
  return { source, frontmatter: old.frontmatter, cells, byId, blocks, diagnostics };
}

function cellsOf(blocks: Block[]): Cell[] {
  const cells: Cell[] = [];
  for (const block of blocks) if (block.type === "cell") cells.push(block.cell);
  return cells;
}

/** The part of `before` that was replaced. Whole slices are compared first, since that is done natively. */
function changeBetween(before: string, after: string): Span {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  for (const step of [4096, 64, 1]) {
    while (head + step <= shortest && before.slice(head, head + step) === after.slice(head, head + step)) head += step;
  }
  const ending = (text: string, step: number) => text.slice(text.length - tail - step, text.length - tail);
  for (const step of [4096, 64, 1]) {
    while (head + tail + step <= shortest && ending(before, step) === ending(after, step)) tail += step;
  }
  return { start: head, end: before.length - tail };
}

/** The block without children that holds the change, short of the line ending that parts it from the next. */
function blockAround(blocks: Block[], change: Span): Block | undefined {
  const index = blocks.findIndex(({ span }) => change.start < span.end);
  const block = blocks[index];
  if (!block || change.start < block.span.start || change.end >= block.span.end) return undefined;
  // An indented cell may be in a list, whose state runs on from block to block.
  const indented = blocks
    .slice(Math.max(0, index - 1), index + 2)
    .some((each) => each.type === "cell" && each.cell.syntax.indent > 0);
  if (indented) return undefined;
  if (block.type !== "cell" || !isContainer(block.cell.kind)) return block;
  const inside = blockAround(block.children, change);
  // The first and last lines of prose in a container decide where its options fence and its body are.
  return inside?.type === "prose" && (inside === block.children[0] || inside === block.children.at(-1))
    ? undefined
    : inside;
}

/** Whether prose neither holds anything of ours nor leaves anything open that would reach the next cell. */
function isInert(source: string, { start, end }: Span): boolean {
  const text = source.slice(start, end);
  if (/::|<!--|-->/.test(text) || (start === 0 && /---|\uFEFF/.test(text)) || joinsEndings(source, start)) return false;
  const report = new Reporter();
  return scan(`${text}::git`, 0, report).length === 1 && report.diagnostics.length === 0;
}

/** A carriage return that ended the block above has become half of a CRLF. */
const joinsEndings = (source: string, start: number) => source[start - 1] === "\r" && source[start] === "\n";

/** The edited cell, if it reads without complaint and means the same to all the others. */
function rereadCell({ context }: Parsed, old: Cell, source: string, span: Span): Cell | undefined {
  const report = new Reporter();
  const [chunk] = scan(source.slice(0, span.end), span.start, report);
  if (!chunk || chunk.kind !== old.kind || chunk.opening.start !== span.start || chunk.lines.end !== span.end)
    return undefined;
  const written = readWritten(source, chunk, readHeaders([chunk.header]).get(chunk.header), report);
  const sameId = old.syntax.id ? written.id === old.id : written.id === undefined && written.title === old.title;
  const outer = context.scopes.get(old.parent);
  if (!sameId || !outer) return undefined;

  const undeclared: Undeclared[] = [];
  const scope = { ...outer, report, onUndeclared: (name: string, at: Span) => undeclared.push({ name, span: at }) };
  const cell = readCell(source, written, {
    id: old.id,
    index: old.index,
    parent: old.parent,
    scope,
    innerScope: scope,
    defaults: context.defaults,
  });
  warnOfUndeclared(undeclared, context.exporters, scope);
  if (report.diagnostics.length > 0 || bearingOnOthers(cell) !== bearingOnOthers(old)) return undefined;
  return { ...cell, edges: old.edges, handler: old.handler, review: old.review };
}

function bearingOnOthers({ options, references, script, syntax }: Cell): string {
  const length = (span?: Span) => span && span.end - span.start;
  return JSON.stringify([
    [length(syntax.colons), length(syntax.closing)],
    [syntax.attributes.find(({ name }) => name === "needs")?.text, options.on, options.critiques, options.continue],
    [...new Set(references.flatMap((reference) => (reference.to === "cell" ? reference.id : [])))],
    script?.exported,
  ]);
}
