import type { Span } from "@lanebook/document";
import { type DragEvent, useRef, useState } from "react";
import type { Spot } from "../app/overlay.ts";
import type { OpenDocument } from "../document/store.ts";
import { blockAbove } from "../prose/paragraphs.ts";
import { moveSelectionTo, placeImages, selectionMarkdown } from "./actions.ts";
import { blockAround, blockElement } from "./elements.ts";
import { selectionOf, spotAfter, spotBefore } from "./selection.ts";

/** Where dragged blocks would land, and the line that shows it. */
export interface Drop {
  spot: Spot;
  line: { left: number; top: number; width: number };
}

const bringsFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer.types.includes("Files");

/** `dragged` is what is being moved, if it is a part of the document. */
function dropAt(doc: OpenDocument, { target, clientY }: DragEvent, dragged?: Span): Drop | undefined {
  const element = blockAround(target);
  const place = doc.place(element?.dataset.block);
  if (!element || !place) return undefined;
  if (dragged && dragged.start <= place.span.start && place.span.end <= dragged.end) return undefined;
  const { left, top, bottom, width, height } = element.getBoundingClientRect();
  const inner = place.node.type === "cell" && (target as Element).closest(".first-child") && place.node.children[0];
  if (inner) return { spot: { key: inner.key }, line: { left: left + 10, top: top + height / 2, width: width - 20 } };
  if (!dragged && !place.cell && place.node.text) {
    const { offset = 0, bottom: under = top } = blockAbove(element, place.node.text, clientY) ?? {};
    return { spot: { key: place.node.key, offset }, line: { left, width, top: under + 5 } };
  }
  const above = clientY < top + height / 2;
  const edge = above ? top - (place.cell ? 5 : 0) : bottom + (place.cell ? 5 : 0);
  return {
    spot: above ? spotBefore(doc, place) : spotAfter(place),
    line: { left, width, top: place.node.text ? edge : top + height / 2 },
  };
}

type DragHandlers = Record<
  "onDragStart" | "onDragOverCapture" | "onDropCapture" | "onDragLeave" | "onDragEnd",
  (event: DragEvent) => void
>;

/** Lets a cell, or the selection that it is in, be dragged by its grip, and image files be dropped between blocks. */
export function useBlockDrag(doc: OpenDocument): [Drop | undefined, DragHandlers] {
  const dragging = useRef(false);
  const [drop, setDrop] = useState<Drop>();
  function onDragEnd(): void {
    dragging.current = false;
    setDrop(undefined);
  }
  const dropOf = (event: DragEvent): Drop | undefined =>
    // Beside the column of blocks, the last place still holds.
    blockAround(event.target) ? dropAt(doc, event, dragging.current ? selectionOf(doc)?.span : undefined) : drop;
  function takes(event: DragEvent): boolean {
    if (!dragging.current && !bringsFiles(event)) return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }
  return [
    drop,
    {
      onDragStart(event) {
        const key = blockAround(event.target)?.dataset.block;
        if (!key || !(event.target as Element).matches(".cell-grip")) return;
        dragging.current = true;
        doc.enterBlock(key);
        event.dataTransfer.effectAllowed = "copyMove";
        event.dataTransfer.setData("text/markdown", selectionMarkdown(doc) ?? "");
        const header = blockElement(key)?.querySelector(".cell-header");
        if (header) event.dataTransfer.setDragImage(header, 18, 18);
      },
      onDragOverCapture(event) {
        if (!takes(event)) return;
        event.dataTransfer.dropEffect = dragging.current ? "move" : "copy";
        setDrop(dropOf(event));
      },
      onDropCapture(event) {
        if (!takes(event)) return;
        const spot = dropOf(event)?.spot;
        if (!dragging.current) void placeImages(doc, [...event.dataTransfer.files], spot);
        else if (spot) moveSelectionTo(doc, spot);
        onDragEnd();
      },
      onDragLeave(event) {
        // A drag from outside the page has no `dragend` in it.
        if (!dragging.current && !event.currentTarget.contains(event.relatedTarget as Node | null)) onDragEnd();
      },
      onDragEnd,
    },
  ];
}
