import { type DragEvent, useRef, useState } from "react";
import type { Spot } from "../app/overlay.ts";
import type { OpenDocument } from "../document/store.ts";
import { moveSelectionTo, selectionMarkdown } from "./actions.ts";
import { blockAround, blockElement } from "./elements.ts";
import { selectionOf, spotAfter, spotBefore } from "./selection.ts";

/** Where dragged blocks would land, and the line that shows it. */
export interface Drop {
  spot: Spot;
  line: { left: number; top: number; width: number };
}

function dropAt(doc: OpenDocument, { target, clientY }: DragEvent): Drop | undefined {
  const element = blockAround(target);
  const place = doc.place(element?.dataset.block);
  const dragged = selectionOf(doc)?.span;
  if (!element || !place || !dragged) return undefined;
  if (dragged.start <= place.span.start && place.span.end <= dragged.end) return undefined;
  const { left, top, bottom, width, height } = element.getBoundingClientRect();
  const inner = place.node.type === "cell" && (target as Element).closest(".first-child") && place.node.children[0];
  if (inner) return { spot: { key: inner.key }, line: { left: left + 10, top: top + height / 2, width: width - 20 } };
  const above = clientY < top + height / 2;
  const edge = above ? top - (place.cell ? 5 : 0) : bottom + (place.cell ? 5 : 0);
  return {
    spot: above ? spotBefore(doc, place) : spotAfter(place),
    line: { left, width, top: place.node.text ? edge : top + height / 2 },
  };
}

type DragHandlers = Record<"onDragStart" | "onDragOver" | "onDrop" | "onDragEnd", (event: DragEvent) => void>;

/** Lets a cell, or the selection that it is in, be dragged by its grip. */
export function useBlockDrag(doc: OpenDocument): [Drop | undefined, DragHandlers] {
  const dragging = useRef(false);
  const [drop, setDrop] = useState<Drop>();
  function onDragEnd(): void {
    dragging.current = false;
    setDrop(undefined);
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
      onDragOver(event) {
        if (!dragging.current) return;
        event.preventDefault();
        event.dataTransfer.dropEffect = "move";
        // Beside the column of blocks, the last place still holds.
        if (blockAround(event.target)) setDrop(dropAt(doc, event));
      },
      onDrop(event) {
        if (!dragging.current) return;
        event.preventDefault();
        const spot = (blockAround(event.target) ? dropAt(doc, event) : drop)?.spot;
        onDragEnd();
        if (spot) moveSelectionTo(doc, spot);
      },
      onDragEnd,
    },
  ];
}
