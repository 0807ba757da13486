import { type Context, readCells } from "./cells/cells.ts";
import { contentStart, readWritten } from "./cells/syntax.ts";
import { Reporter } from "./diagnostics/reporter.ts";
import { readFrontmatter } from "./frontmatter/frontmatter.ts";
import { link } from "./graph/link.ts";
import { Tree } from "./graph/tree.ts";
import { isContainer } from "./kinds/table.ts";
import { LIMITS } from "./limits.ts";
import type { Block, Cell, Pipeline, Span } from "./model.ts";
import { readHeaders } from "./syntax/header.ts";
import type { Chunk } from "./syntax/outline.ts";
import { scan } from "./syntax/scan.ts";

export interface Parsed {
  pipeline: Pipeline;
  context: Context;
}

/** Never throws: every mistake is in `diagnostics`. */
export function parsePipeline(source: string): Pipeline {
  return parseWhole(source).pipeline;
}

export function parseWhole(source: string): Parsed {
  const report = new Reporter();
  const refused = isTooLarge(source);
  if (refused) {
    const fix = "Move data to files of its own, or split it with `pipeline` cells.";
    report.error("limit", { start: 0, end: 0 }, "A document can be at most 10 MB.", fix);
  }
  const head = readFrontmatter(refused ? "" : source, report);
  const chunks = refused ? [] : scan(source, head.end, report);
  if (chunks.length === 0 && !report.diagnostics.some(({ severity }) => severity === "error")) {
    const fix = "Put `:::shell` above a code fence and `:::` below it. A plain code fence never runs.";
    report.error("no-cells", { start: 0, end: 0 }, "This document has no cells.", fix);
  }

  const headers = readHeaders(chunks.map((chunk) => chunk.header));
  const written = chunks.map((chunk) => readWritten(source, chunk, headers.get(chunk.header), report));
  const { byId, context } = readCells(source, written, head.frontmatter, head.defaults, report);
  const tree = new Tree(byId);
  link(tree, report);

  const blocks = tile(source, { start: head.span?.end ?? 0, end: source.length }, tree.top, chunks);
  if (head.span) blocks.unshift({ type: "frontmatter", span: head.span });
  const diagnostics = report.diagnostics.sort((a, b) => a.span.start - b.span.start);
  return { pipeline: { source, frontmatter: head.frontmatter, cells: tree.top, byId, blocks, diagnostics }, context };
}

export function isTooLarge(source: string): boolean {
  // One UTF-16 unit takes one to three bytes.
  if (source.length * 3 <= LIMITS.documentBytes) return false;
  return source.length > LIMITS.documentBytes || new TextEncoder().encode(source).length > LIMITS.documentBytes;
}

function tile(source: string, span: Span, cells: Cell[], chunks: Chunk[]): Block[] {
  const blocks: Block[] = [];
  let at = span.start;
  for (const cell of cells) {
    const chunk = chunks[cell.index];
    if (!chunk) continue;
    const { lines, inner } = chunk;
    const start = at === 0 && lines.start === 1 && source.startsWith("\uFEFF") ? 0 : lines.start;
    if (start > at) blocks.push({ type: "prose", span: { start: at, end: start } });
    const holdsCells = inner && isContainer(cell.kind);
    const children = holdsCells
      ? tile(source, { start: contentStart(source, chunk, inner), end: inner.end }, cell.children, chunks)
      : [];
    blocks.push({ type: "cell", span: { start, end: lines.end }, cell, children });
    at = lines.end;
  }
  if (at < span.end) blocks.push({ type: "prose", span: { start: at, end: span.end } });
  return blocks;
}
