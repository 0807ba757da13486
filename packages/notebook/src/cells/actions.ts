import {
  type ContainerKind,
  copyBlocks,
  deleteBlocks,
  duplicateBlocks,
  type Edit,
  moveBlocks,
  pasteBlocks,
  type Pipeline,
  unwrapCell,
  wrapBlocks,
} from "@lanebook/document";
import type { Spot } from "../app/overlay.ts";
import { firstGapIn, type Place, placeAt } from "../document/outline.ts";
import { commitTyping } from "../document/pacing.ts";
import type { OpenDocument } from "../document/store.ts";
import { saveImages } from "../files/images.ts";
import { applyEdit, createCell, offsetOf, startEditing } from "./insertion.ts";
import { newCell } from "./kinds.ts";
import { type Selection, selectionOf, siblingOf, spotAfter, spotBefore, spotBelow } from "./selection.ts";

function editSelection(doc: OpenDocument, edit: (pipeline: Pipeline, selection: Selection) => Edit): void {
  const selection = selectionOf(doc);
  if (selection) applyEdit(doc, edit(doc.getState().pipeline, selection));
}

export function deleteSelection(doc: OpenDocument): void {
  const selection = selectionOf(doc);
  if (!selection) return;
  const { first, last, span } = selection;
  const next = siblingOf(doc, last, 1) ?? siblingOf(doc, first, -1) ?? doc.place(first.parent);
  applyEdit(doc, deleteBlocks(doc.getState().pipeline, span));
  // Prose below has joined the prose above, under that one's key.
  const survivor = doc.place(next?.node.key) ?? placeAt(doc.getState(), span.start);
  if (survivor?.node.text) doc.selectBlock(survivor.node.key);
  else doc.blur();
}

export function duplicateSelection(doc: OpenDocument): void {
  editSelection(doc, (pipeline, { span }) => duplicateBlocks(pipeline, span));
}

export function wrapSelection(doc: OpenDocument, kind: ContainerKind): void {
  const span = selectionOf(doc)?.span;
  if (span) createCell(doc, wrapBlocks(doc.getState().pipeline, span, newCell(kind)));
  if (kind === "each") startEditing(doc);
}

export function unwrapSelection(doc: OpenDocument): void {
  editSelection(doc, (pipeline, { first }) => (first.cell ? unwrapCell(pipeline, first.cell) : { patches: [] }));
}

export function moveSelectionTo(doc: OpenDocument, spot: Spot): void {
  const offset = offsetOf(doc, spot);
  if (offset !== undefined) editSelection(doc, (pipeline, { span }) => moveBlocks(pipeline, span, offset));
}

/** One step goes past a sibling, into a container that is in the way, or out of the one around. */
export function nextSpot(doc: OpenDocument, direction: -1 | 1): Spot | undefined {
  const selection = selectionOf(doc);
  if (!selection) return undefined;
  const past = (place: Place): Spot => (direction < 0 ? spotBefore(doc, place) : spotAfter(place));
  const sibling = siblingOf(doc, direction < 0 ? selection.first : selection.last, direction);
  if (!sibling) {
    const container = doc.place(selection.first.parent);
    return container && past(container);
  }
  const lastGap = sibling.node.type === "cell" ? sibling.node.children.at(-1) : undefined;
  if (!lastGap) return past(sibling);
  return direction < 0 ? { key: lastGap.key } : { key: firstGapIn(sibling.node.key), offset: 0 };
}

export function selectionMarkdown(doc: OpenDocument): string | undefined {
  const selection = selectionOf(doc);
  return selection && copyBlocks(doc.getState().pipeline, selection.span);
}

export function paste(doc: OpenDocument, markdown: string, spot = spotBelow(doc)): void {
  const offset = offsetOf(doc, spot);
  if (offset !== undefined) applyEdit(doc, pasteBlocks(doc.getState().pipeline, offset, markdown));
}

export async function placeImages(doc: OpenDocument, files: File[], spot = spotBelow(doc)): Promise<void> {
  const markdown = await saveImages(doc, files);
  commitTyping();
  paste(doc, markdown, doc.place(spot.key) ? spot : undefined);
}
