import { type Edit, fenceToCell as fenceEdit, insertCell, type Kind, KINDS, trimLines } from "@lanebook/document";
import { openOverlay, type Spot } from "../app/overlay.ts";
import type { BlockKey } from "../document/outline.ts";
import type { OpenDocument } from "../document/store.ts";
import { blockElement } from "./elements.ts";
import { newCell } from "./kinds.ts";
import { unnamed } from "./naming.ts";

export function offsetOf(doc: OpenDocument, { key, offset }: Spot): number | undefined {
  const place = doc.place(key);
  if (!place) return undefined;
  const text = trimLines(doc.getState().source, place.span);
  return offset === undefined ? text.end : Math.min(text.start + offset, text.end);
}

/** Applies a change of structure, and selects what it placed. */
export function applyEdit(doc: OpenDocument, { patches, placed }: Edit): void {
  doc.applyPatches(patches);
  if (placed) doc.selectSpan(placed);
}

/** Applies an edit that places one new cell. */
export function createCell(doc: OpenDocument, edit: Edit): void {
  applyEdit(doc, edit);
  const key = edit.placed && doc.getState().focus?.key;
  if (key) unnamed.add(key);
}

/** Goes to what the focused cell lacks most: an option that it cannot do without, its body, or its title. */
export function startEditing(doc: OpenDocument): void {
  const { cell, node } = doc.focusedPlace() ?? {};
  if (!cell || !node) return;
  const { options, body } = KINDS[cell.kind];
  if ([...options.values()].some(({ required }) => required)) openOverlay({ type: "options", key: node.key });
  else doc.focusBlock(node.key, body === "cells" ? "title" : "end");
}

export function insertKind(doc: OpenDocument, spot: Spot, kind: Kind): void {
  const offset = offsetOf(doc, spot);
  if (offset !== undefined) createCell(doc, insertCell(doc.getState().pipeline, offset, newCell(kind)));
}

export function openInsertMenu(_doc: OpenDocument, spot: Spot, anchor?: DOMRect): void {
  const caret = getSelection()?.anchorNode;
  const block = blockElement(spot.key);
  const line = caret && block?.contains(caret) ? (caret instanceof Element ? caret : caret.parentElement) : block;
  openOverlay({ type: "insert", spot, anchor: anchor ?? line?.getBoundingClientRect() });
}

/** `offset` is where a plain code fence starts in the text of that run of prose. */
export function fenceToCell(doc: OpenDocument, key: BlockKey, offset: number): void {
  const start = offsetOf(doc, { key, offset });
  if (start !== undefined) createCell(doc, fenceEdit(doc.getState().pipeline, start));
}
