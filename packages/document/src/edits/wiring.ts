import type { Cell, CellId, Condition, Pipeline } from "../model.ts";
import { parentOf } from "./fences.ts";
import { freshId } from "./names.ts";
import type { CellDraft } from "./print.ts";
import { insertCell, wrapBlocks } from "./structure.ts";
import { nameOf, Rewirer, type Rewiring, type Waits, waitsOf } from "./waits.ts";

const GONE = { refused: "That cell is no longer in the document." };

/** Adds an edge, or sets the condition of one. A new edge has the cell's own `on` unless another is given. */
export function setEdge(pipeline: Pipeline, from: CellId, to: CellId, on?: Condition): Rewiring {
  const cell = pipeline.byId.get(to);
  const source = pipeline.byId.get(from);
  if (!cell || !source) return GONE;
  const waits = waitsOf(cell);
  const condition = on ?? waits.get(from) ?? cell.options.on ?? "success";
  if (waits.get(from) === condition) return { patches: [], cell: to, notes: [] };
  // A cell that becomes a handler stands beside the handlers above it, and no longer after them.
  if (condition !== "success") for (const edge of cell.edges) if (edge.why === "handler") waits.delete(edge.from);
  const rewirer = new Rewirer(pipeline);
  const notes: string[] = [];
  // A failure of the source used to stop what follows the cell. It must not now let that run, once it is handled.
  for (const follower of waits.get(from) === "success" ? pipeline.byId.values() : []) {
    const own = waitsOf(follower);
    if (follower.handler || own.get(to) !== "success" || own.has(from)) continue;
    rewirer.want(follower.id, own.set(from, "success"));
    notes.push(`${nameOf(follower)} now follows ${nameOf(source)} too, so that it still does not run if that fails.`);
  }
  rewirer.want(to, waits.set(from, condition));
  return rewirer.finish(to, notes);
}

export function removeEdge(pipeline: Pipeline, from: CellId, to: CellId): Rewiring {
  const cell = pipeline.byId.get(to);
  if (!cell) return GONE;
  const waits = waitsOf(cell);
  const source = pipeline.byId.get(from);
  if (!waits.delete(from)) return { refused: `${nameOf(cell)} does not name ${nameOf(source)} in its needs.` };
  const rewirer = new Rewirer(pipeline);
  rewirer.want(to, waits);
  const edit = rewirer.finish(to);
  const isRead = cell.edges.some((edge) => edge.from === from && edge.why === "reference");
  const isHeld = source?.kind === "approval" && source.parent === cell.parent && source.index < cell.index;
  if ("refused" in edit || (!isRead && !(isHeld && !cell.handler))) return edit;
  const why = isRead ? "it reads that cell" : "an approval holds back every cell below it";
  return { ...edit, notes: [`${nameOf(cell)} still waits for ${nameOf(source)}: ${why}.`, ...edit.notes] };
}

/**
 * Where a new cell goes: last in a container, or in the document if none is named; after a cell, beside whatever
 * follows that already; or into the edge from that cell to `before`.
 */
export type Placement = { inside?: CellId } | { after: CellId; before?: CellId };

function siblingsOf(pipeline: Pipeline, cell: Cell): Cell[] {
  return parentOf(pipeline, cell)?.children ?? pipeline.cells;
}

/**
 * Below the cell's other branches, which so keep their lanes, and below the branches beside it, which the new cell may
 * come to join. But not below an approval, which would hold it back.
 */
function branchOffset(pipeline: Pipeline, source: Cell): number {
  const origins = source.handler ? [] : [...waitsOf(source).keys()];
  let last = source;
  for (const cell of siblingsOf(pipeline, source).filter(({ index }) => index > source.index)) {
    if (cell.kind === "approval") break;
    const waits = waitsOf(cell);
    const isBeside = !cell.handler && origins.some((id) => waits.has(id));
    if (waits.has(source.id) || isBeside || (cell.handler && waits.has(last.id))) last = cell;
  }
  return last.span.end;
}

/** Just above the cell, and above the prose that leads up to it. */
function offsetAbove(pipeline: Pipeline, cell: Cell): number {
  const above = siblingsOf(pipeline, cell).findLast(({ index }) => index < cell.index);
  return above ? above.span.end : cell.span.start - cell.syntax.indent;
}

export function addCell(pipeline: Pipeline, draft: CellDraft, placement: Placement = {}): Rewiring {
  const rewirer = new Rewirer(pipeline);
  const { before: start } = rewirer;
  const id = freshId(start.byId, draft.id ?? draft.kind);
  let offset: number | undefined;
  if ("after" in placement) {
    const source = start.byId.get(placement.after);
    const target = start.byId.get(placement.before ?? "");
    if (!source) return GONE;
    const waits: Waits = target ? waitsOf(target) : new Map();
    rewirer.want(id, new Map([[source.id, waits.get(source.id) ?? "success"]]));
    // A handler must go on answering to the same cell, so on its edge the new cell becomes a handler beside it.
    if (target && waits.get(source.id) === "success") {
      waits.delete(source.id);
      rewirer.want(target.id, waits.set(id, "success"));
    }
    offset = target ? offsetAbove(start, target) : branchOffset(start, source);
  } else if (placement.inside === undefined) offset = start.source.length;
  else offset = start.byId.get(placement.inside)?.syntax.inner?.end;
  if (offset === undefined) return { refused: "That container has no closing line to put a cell before." };
  rewirer.apply(insertCell(start, offset, { ...draft, id }).patches);
  return rewirer.finish(id);
}

/**
 * Makes the siblings from `first` to `last` start together, once all that any of them waited for has ended. What
 * waited for the end of their chain waits for the whole group.
 */
export function groupAsParallel(pipeline: Pipeline, first: CellId, last: CellId): Rewiring {
  const rewirer = new Rewirer(pipeline);
  const { before: start } = rewirer;
  const [top, bottom] = [start.byId.get(first), start.byId.get(last)];
  if (!top || !bottom) return GONE;
  const members = siblingsOf(start, top).filter(({ index }) => top.index <= index && index <= bottom.index);
  const ordinary = members.filter(({ handler }) => !handler);
  if (top.parent !== bottom.parent || ordinary.length < 2)
    return { refused: "Select two or more cells of one container that are not handlers." };
  const approval = members.find(({ kind }) => kind === "approval");
  if (approval)
    return { refused: `Inside a group, ${nameOf(approval)} would no longer hold back the cells below the group.` };

  const id = freshId(start.byId, "parallel");
  const inside = new Set(members.map((cell) => cell.id));
  const chained = ordinary.filter((cell) => [...waitsOf(cell).keys()].some((from) => inside.has(from)));
  const ends = new Set([...chained, ...ordinary.slice(-1)].map((cell) => cell.id));
  rewirer.want(id, new Map(ordinary.flatMap((cell) => [...waitsOf(cell)].filter(([from]) => !inside.has(from)))));
  for (const cell of ordinary) rewirer.want(cell.id, new Map());
  for (const cell of start.byId.values()) {
    const waits = [...waitsOf(cell)];
    const isWithin = top.span.start <= cell.span.start && cell.span.end <= bottom.span.end;
    if (isWithin || !waits.some(([from, on]) => ends.has(from) && on !== "failure")) continue;
    rewirer.want(cell.id, new Map(waits.map(([from, on]) => [inside.has(from) && on !== "failure" ? id : from, on])));
  }
  rewirer.apply(wrapBlocks(start, { start: top.span.start, end: bottom.span.end }, { kind: "parallel", id }).patches);
  const exporters = members.filter(({ script }) => script?.exported.length);
  return rewirer.finish(
    id,
    exporters.map((cell) => `What ${nameOf(cell)} exports does not leave the group.`),
  );
}
