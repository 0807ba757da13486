import type { Span } from "@lanebook/document";
import type { Spot } from "../app/overlay.ts";
import { type BlockKey, gapAfter, type OutlineNode, type Place } from "../document/outline.ts";
import type { OpenDocument } from "../document/store.ts";

export interface Selection {
  first: Place;
  last: Place;
  span: Span;
}

/** The selected blocks, or the one being edited. */
export function selectionOf(doc: OpenDocument): Selection | undefined {
  const { selected, focus, view } = doc.getState();
  const first = doc.place(selected[0] ?? focus?.key);
  const last = doc.place(selected.at(-1) ?? focus?.key);
  return view === "blocks" && first && last
    ? { first, last, span: { start: first.span.start, end: last.span.end } }
    : undefined;
}

export function siblingsOf(doc: OpenDocument, { parent }: Place): OutlineNode[] {
  const container = doc.place(parent)?.node;
  return container?.type === "cell" ? container.children : doc.getState().blocks;
}

/** The nearest sibling above or below that shows something. */
export function siblingOf(doc: OpenDocument, place: Place, direction: -1 | 1): Place | undefined {
  const siblings = siblingsOf(doc, place);
  const index = siblings.indexOf(place.node);
  return doc.place([siblings[index + direction], siblings[index + 2 * direction]].find((node) => node?.text)?.key);
}

export function spotBefore(doc: OpenDocument, place: Place): Spot {
  if (!place.cell) return { key: place.node.key, offset: 0 };
  const siblings = siblingsOf(doc, place);
  return { key: siblings[siblings.indexOf(place.node) - 1]?.key ?? place.node.key };
}

export function spotAfter({ cell, node }: Place): Spot {
  return cell ? { key: gapAfter(node.key), offset: 0 } : { key: node.key };
}

/** After the selection, or with none at the end of the document. */
export function spotBelow(doc: OpenDocument): Spot {
  const last = selectionOf(doc)?.last;
  return last ? spotAfter(last) : { key: doc.getState().blocks.at(-1)?.key ?? "" };
}

function ancestry(doc: OpenDocument, key: BlockKey | undefined): Place[] {
  const place = doc.place(key);
  return place ? [place, ...ancestry(doc, place.parent)] : [];
}

/** Selects from the end of the selection that stays put to `key`. Across containers, it takes them whole. */
export function extendSelection(doc: OpenDocument, key: BlockKey): void {
  const { selected, focus } = doc.getState();
  const anchor = (selected[0] === focus?.key ? selected.at(-1) : selected[0]) ?? focus?.key ?? key;
  const heads = ancestry(doc, key);
  for (const from of ancestry(doc, anchor)) {
    const to = heads.find(({ parent }) => parent === from.parent);
    if (!to) continue;
    const siblings = siblingsOf(doc, from);
    const ends = [siblings.indexOf(from.node), siblings.indexOf(to.node)];
    const between = siblings.slice(Math.min(...ends), Math.max(...ends) + 1).filter(({ text }) => text);
    return doc.selectBlock(
      to.node.key,
      between.map((node) => node.key),
    );
  }
}
