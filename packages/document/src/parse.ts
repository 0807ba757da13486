import { readCells } from "./cells/cells.ts";
import { contentStart, readWritten } from "./cells/syntax.ts";
import { Reporter } from "./diagnostics/reporter.ts";
import { emptyFrontmatter, readFrontmatter } from "./frontmatter/frontmatter.ts";
import { link } from "./graph/link.ts";
import { Tree } from "./graph/tree.ts";
import { isContainer } from "./kinds/table.ts";
import { LIMITS } from "./limits.ts";
import type { Block, Cell, Diagnostic, Pipeline, Span } from "./model.ts";
import { type Header, readHeaders } from "./syntax/header.ts";
import type { Chunk } from "./syntax/outline.ts";
import { scan } from "./syntax/scan.ts";

export interface Parser {
  parse(source: string): Pipeline;
}

/** Never throws: every mistake is in `diagnostics`. */
export function parsePipeline(source: string): Pipeline {
  return createParser().parse(source);
}

/** A parser for one document that is being edited. It reuses what it learned from the version before. */
export function createParser(): Parser {
  let headers = new Map<string, Header | undefined>();
  return {
    parse(source) {
      const report = new Reporter();
      if (isTooLarge(source)) {
        report.error(
          "limit",
          { start: 0, end: 0 },
          "A document can be at most 10 MB.",
          "Move data to files of its own, or split it with `pipeline` cells.",
        );
        const blocks: Block[] = [{ type: "prose", span: { start: 0, end: source.length } }];
        return {
          source,
          frontmatter: emptyFrontmatter(),
          cells: [],
          byId: new Map(),
          blocks,
          diagnostics: report.diagnostics,
        };
      }
      const head = readFrontmatter(source, report);
      const chunks = scan(source, head.end, report);
      if (chunks.length === 0 && !report.diagnostics.some(({ severity }) => severity === "error")) {
        const fix = "Put `:::shell` above a code fence and `:::` below it. A plain code fence never runs.";
        report.error("no-cells", { start: 0, end: 0 }, "This document has no cells.", fix);
      }

      const texts = chunks.map((chunk) => chunk.header);
      const unread = [...new Set(texts.filter((text) => !headers.has(text)))];
      if (headers.size > 2 * chunks.length + 100)
        headers = new Map(texts.filter((text) => headers.has(text)).map((text) => [text, headers.get(text)]));
      for (const [text, header] of readHeaders(unread)) headers.set(text, header);

      const written = chunks.map((chunk) => readWritten(source, chunk, headers.get(chunk.header), report));
      const tree = new Tree(readCells(source, written, head.frontmatter, head.defaults, report));
      link(tree, report);

      const blocks = tile(source, { start: head.span?.end ?? 0, end: source.length }, tree.top, chunks);
      if (head.span) blocks.unshift({ type: "frontmatter", span: head.span });
      return {
        source,
        frontmatter: head.frontmatter,
        cells: tree.top,
        byId: tree.byId,
        blocks,
        diagnostics: inOrder(report.diagnostics),
      };
    },
  };
}

function isTooLarge(source: string): boolean {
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

/** A mistake in `defaults` is found once for every cell that inherits it, and reported once. */
function inOrder(diagnostics: Diagnostic[]): Diagnostic[] {
  const distinct = new Map(diagnostics.map((each) => [`${each.span.start} ${each.message}`, each]));
  return [...distinct.values()].sort((a, b) => a.span.start - b.span.start);
}
