import {
  addCell,
  type Cell,
  type CellId,
  type Condition,
  groupAsParallel,
  isContainer,
  type Kind,
  type Pipeline,
  type Placement,
  removeEdge,
  type Rewiring,
  setEdge,
} from "@lanebook/document";
import { toast } from "sonner";
import { newCell } from "../../cells/kinds.ts";
import { unnamed } from "../../cells/naming.ts";
import { startEditing } from "../../cells/insertion.ts";
import type { OpenDocument } from "../../document/store.ts";
import { isHalfTyped, UNSETTLED } from "../settled.ts";

const NOTES_SHOWN = 3;

/** Applies an edit as one step of undo and selects its cell, or says why not. */
function rewire(doc: OpenDocument, edit: (pipeline: Pipeline) => Rewiring): boolean {
  const { pipeline } = doc.getState();
  const result = isHalfTyped(pipeline) ? { refused: UNSETTLED } : edit(pipeline);
  if ("refused" in result) {
    toast.error("Nothing was changed", { description: result.refused.replaceAll("`", ""), position: "bottom-center" });
    return false;
  }
  const { patches, cell, notes } = result;
  doc.applyPatches(patches);
  doc.revealCell(cell);
  const more = notes.length > NOTES_SHOWN ? [`And ${notes.length - NOTES_SHOWN} more.`] : [];
  if (notes.length > 0) toast.info([...notes.slice(0, NOTES_SHOWN), ...more].join(" "), { position: "bottom-center" });
  return true;
}

/** A new cell's id follows its title until someone chooses one. */
function markUnnamed(doc: OpenDocument): void {
  const key = doc.getState().focus?.key;
  if (key) unnamed.add(key);
}

export function add(doc: OpenDocument, kind: Kind, placement?: Placement): void {
  if (!rewire(doc, (pipeline) => addCell(pipeline, newCell(kind), placement))) return;
  markUnnamed(doc);
  startEditing(doc);
}

/** A cell that is dropped on a container goes into it, and one dropped on another cell follows it. */
export function placementAt(cell: Cell | undefined): Placement {
  if (!cell) return {};
  return isContainer(cell.kind) ? { inside: cell.id } : { after: cell.id };
}

export function connect(doc: OpenDocument, from: CellId, to: CellId, on?: Condition): void {
  rewire(doc, (pipeline) => setEdge(pipeline, from, to, on));
}

export function disconnect(doc: OpenDocument, from: CellId, to: CellId): void {
  rewire(doc, (pipeline) => removeEdge(pipeline, from, to));
}

/** The cells among the selected blocks or, while one is being edited, that one. */
export function selectedCells(doc: OpenDocument): Cell[] {
  const { selected, focus } = doc.getState();
  return (selected.length > 0 ? selected : [focus?.key]).flatMap((key) => doc.place(key)?.cell ?? []);
}

export function groupSelection(doc: OpenDocument): void {
  const cells = selectedCells(doc);
  const [first, last] = [cells[0], cells.at(-1)];
  if (first && last && rewire(doc, (pipeline) => groupAsParallel(pipeline, first.id, last.id))) markUnnamed(doc);
}
