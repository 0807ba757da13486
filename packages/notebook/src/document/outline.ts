import {
  type Block,
  type Cell,
  type CellId,
  type Diagnostic,
  isContainer,
  type Patch,
  type Pipeline,
  slice,
  type Span,
  trimLines,
} from "@lanebook/document";
import { toChanges } from "./history.ts";

/** Names a block for as long as it lives, through edits, moves and renames. */
export type BlockKey = string;

export type Problem = Pick<Diagnostic, "severity" | "message" | "fix">;

/**
 * What is drawn. A node holds no offsets, and an edit replaces only the nodes whose content it changed, so that
 * React skips all the others.
 */
export type OutlineNode = ProseNode | CellNode;

/** There is one in every gap between cells, even an empty one. */
export interface ProseNode {
  type: "prose";
  key: BlockKey;
  /** As in the source, less the blank lines around it. */
  text: string;
  problems: Problem[];
}

export interface CellNode {
  type: "cell";
  key: BlockKey;
  id: CellId;
  /** The cell's own text: for a container, without its children. */
  text: string;
  problems: Problem[];
  children: OutlineNode[];
}

/** Where a block is now. */
export interface Place {
  node: OutlineNode;
  /** Whole lines. */
  span: Span;
  cell?: Cell;
  parent?: BlockKey;
  /** In `Outline.places`. */
  index: number;
}

export interface Outline {
  blocks: OutlineNode[];
  /** In document order, a container before its children. */
  places: Place[];
  byKey: Map<BlockKey, Place>;
  /** The diagnostics that are worth showing. */
  problems: Diagnostic[];
  frontmatterProblems: Problem[];
}

const NONE: never[] = [];
let lastKey = 0;

export const gapAfter = (key: BlockKey): BlockKey => `${key}>`;
export const firstGapIn = (key: BlockKey = ""): BlockKey => `${key}<`;

/** Gives each cell the key that it had before `patches`: by a written id if it kept one, else by its position. */
function matchKeys(pipeline: Pipeline, before?: Previous): (cell: Cell) => BlockKey {
  const byId = new Map<string, BlockKey>();
  const byOffset = new Map<number, BlockKey>();
  if (before) {
    const changes = toChanges(before.patches, before.length);
    for (const { cell, node } of before.outline.places) {
      if (!cell) continue;
      if (cell.syntax.id && pipeline.byId.has(cell.id) && !byId.has(cell.id)) byId.set(cell.id, node.key);
      else byOffset.set(changes.mapPos(cell.syntax.kind.start, 1), node.key);
    }
  }
  return (cell) => {
    const key = byId.get(cell.id) ?? byOffset.get(cell.syntax.kind.start) ?? `c${++lastKey}`;
    byId.delete(cell.id);
    return key;
  };
}

interface Previous {
  outline: Outline;
  /** What was applied since, and the length of the source that it was applied to. */
  patches: Patch[];
  length: number;
}

function same<T>(a: readonly T[], b: readonly T[], equal: (x: T, y: T) => boolean = Object.is): boolean {
  return a.length === b.length && a.every((item, index) => equal(item, b[index] as T));
}

const sameProblem = (a: Problem, b: Problem): boolean => a.message === b.message && a.fix === b.fix;

/** `findings` are the kernel's, about the files that the document names. */
export function buildOutline(pipeline: Pipeline, before?: Previous, findings: Diagnostic[] = []): Outline {
  const { source } = pipeline;
  // An empty document has an invitation of its own.
  const diagnostics = pipeline.diagnostics.filter(({ code }) => code !== "no-cells");
  if (findings.length > 0) {
    diagnostics.push(...findings);
    diagnostics.sort((a, b) => a.span.start - b.span.start);
  }
  const keyOf = matchKeys(pipeline, before);
  const places: Place[] = [];
  const byKey = new Map<BlockKey, Place>();
  let reported = 0;

  /** Diagnostics and blocks are both in document order, so each block takes the next few. */
  function problemsUpTo(end: number): Diagnostic[] {
    const from = reported;
    while ((diagnostics[reported]?.span.start ?? Infinity) < end) reported++;
    return from === reported ? NONE : diagnostics.slice(from, reported);
  }

  function add(node: OutlineNode, span: Span, parent?: BlockKey, cell?: Cell): Place {
    const place = { node, span, cell, parent, index: places.length };
    places.push(place);
    byKey.set(node.key, place);
    return place;
  }

  function gap(key: BlockKey, span: Span, parent?: BlockKey): OutlineNode {
    const text = slice(source, trimLines(source, span));
    const problems = problemsUpTo(span.end);
    const old = before?.outline.byKey.get(key)?.node;
    const unchanged = old?.type === "prose" && old.text === text && same(old.problems, problems, sameProblem);
    return add(unchanged ? old : { type: "prose", key, text, problems }, span, parent).node;
  }

  function cellNode({ cell, span, children }: Block & { type: "cell" }, parent?: BlockKey): OutlineNode {
    const key = keyOf(cell);
    const holds = isContainer(cell.kind) && cell.syntax.inner;
    const inside = holds && { start: children[0]?.span.start ?? holds.end, end: holds.end };
    const own = { start: span.start, end: inside ? inside.start : span.end };
    const node: CellNode = {
      type: "cell",
      key,
      id: cell.id,
      text: slice(source, own),
      problems: problemsUpTo(own.end),
      children: NONE,
    };
    const place = add(node, span, parent, cell);
    if (inside) {
      node.children = list(children, inside, key);
      node.problems = [...node.problems, ...problemsUpTo(span.end)];
    }
    const old = before?.outline.byKey.get(key)?.node;
    if (
      old?.type === "cell" &&
      old.text === node.text &&
      old.id === cell.id &&
      same(old.children, node.children) &&
      same(old.problems, node.problems, sameProblem)
    ) {
      place.node = old;
    }
    return place.node;
  }

  function list(blocks: Block[], within: Span, parent?: BlockKey): OutlineNode[] {
    const nodes: OutlineNode[] = [];
    let key = firstGapIn(parent);
    let { start } = within;
    for (const block of blocks) {
      if (block.type !== "cell") continue;
      nodes.push(gap(key, { start, end: block.span.start }, parent));
      const node = cellNode(block, parent);
      nodes.push(node);
      key = gapAfter(node.key);
      start = block.span.end;
    }
    nodes.push(gap(key, { start, end: within.end }, parent));
    return nodes;
  }

  const first = pipeline.blocks[0];
  const start = first?.type === "frontmatter" ? first.span.end : 0;
  const frontmatterProblems = problemsUpTo(start);
  return {
    blocks: list(pipeline.blocks, { start, end: source.length }),
    places,
    byKey,
    problems: diagnostics,
    frontmatterProblems,
  };
}

/** The innermost block that holds the offset. */
export function placeAt({ places }: Outline, offset: number): Place | undefined {
  return places.findLast(({ span }) => span.start <= offset && offset < span.end) ?? places.at(offset > 0 ? -1 : 0);
}
