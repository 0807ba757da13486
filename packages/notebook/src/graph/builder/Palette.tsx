import { isKind, type Kind, KIND_NAMES, KINDS } from "@lanebook/document";
import { type ComponentProps, type DragEvent, type ReactNode, useRef } from "react";
import { kindLook } from "../../cells/kinds.ts";

const DRAGGED_KIND = "application/x-lanebook-kind";

export function Palette({ onAdd }: { onAdd: (kind: Kind) => void }): ReactNode {
  return (
    <div className="builder-palette" role="group" aria-label="Add a cell to the graph">
      {KIND_NAMES.map((kind) => {
        const { icon: Icon, color } = kindLook(kind);
        return (
          <button
            key={kind}
            type="button"
            title={KINDS[kind].description}
            draggable
            onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED_KIND, kind)}
            onClick={() => onAdd(kind)}
          >
            <Icon size={15} style={{ color }} aria-hidden />
            {KINDS[kind].label}
          </button>
        );
      })}
    </div>
  );
}

/** Handlers for the element that takes what is dragged from the palette. `target` is the node or edge under it. */
export function useKindDrop(onDrop: (kind: Kind, target: Element | null) => void): ComponentProps<"div"> {
  const marked = useRef<Element>(null);
  function mark(element: Element | null): void {
    marked.current?.removeAttribute("data-drop");
    element?.setAttribute("data-drop", "");
    marked.current = element;
  }
  const elementOf = ({ target }: DragEvent): Element => target as Element;
  const targetOf = (event: DragEvent): Element | null => elementOf(event).closest("[data-node-id], .react-flow__edge");
  return {
    onDragOver(event) {
      if (!event.dataTransfer.types.includes(DRAGGED_KIND) || !elementOf(event).closest(".flow")) return mark(null);
      event.preventDefault();
      mark(targetOf(event));
    },
    onDragEnd: () => mark(null),
    onDrop(event) {
      const kind = event.dataTransfer.getData(DRAGGED_KIND);
      if (!isKind(kind)) return;
      event.preventDefault();
      onDrop(kind, targetOf(event));
    },
  };
}
