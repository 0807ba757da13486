import { isContainer } from "../kinds/table.ts";
import type { Cell, Pipeline } from "../model.ts";
import { insertAt, type Patch } from "./patch.ts";
import { longestColons } from "./print.ts";

export function parentOf(pipeline: Pipeline, cell: Cell): Cell | undefined {
  return cell.parent === undefined ? undefined : pipeline.byId.get(cell.parent);
}

/** The innermost container whose inner lines hold the offset.  */
export function containerAt(pipeline: Pipeline, offset: number): Cell | undefined {
  const holds = ({ kind, syntax: { inner } }: Cell): boolean =>
    isContainer(kind) && inner !== undefined && inner.start <= offset && offset <= inner.end;
  let found: Cell | undefined;
  for (let next = pipeline.cells.find(holds); next; next = next.children.find(holds)) found = next;
  return found;
}

/** Lengthens the fences of `cell` and of those around it as far as `text` needs to stand inside. */
export function makeRoom(pipeline: Pipeline, cell: Cell | undefined, text: string): Patch[] {
  const patches: Patch[] = [];
  let needed = longestColons(text) + 1;
  for (let around = cell; around; around = parentOf(pipeline, around), needed++) {
    const { colons, closing } = around.syntax;
    if (colons.end - colons.start >= needed) break;
    for (const run of closing ? [colons, closing] : [colons]) {
      const missing = needed - (run.end - run.start);
      if (missing > 0) patches.push(insertAt(run.start, ":".repeat(missing)));
    }
  }
  return patches;
}
