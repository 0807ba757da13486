import { type RefObject, useLayoutEffect } from "react";
import type { BlockKey } from "../document/outline.ts";
import type { Focus } from "../document/store.ts";

export function blockElement(key: BlockKey): HTMLElement | null {
  return document.querySelector(`[data-block="${key}"]`);
}

/** The innermost block around an event's target. */
export function blockAround(target: EventTarget | null): HTMLElement | null {
  return target instanceof Element ? target.closest("[data-block]") : null;
}

/** Gives a selected block the keyboard and brings its top into view, unless the person has just clicked inside it. */
export function useBlockFocus(ref: RefObject<HTMLElement | null>, focus: Focus | undefined): void {
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element || !focus || focus.editing || focus.stay) return;
    element.focus({ preventScroll: true });
    const top = element.querySelector(".cell-header") ?? element;
    (element.offsetHeight < innerHeight / 2 ? element : top).scrollIntoView({ block: "nearest" });
  }, [ref, focus]);
}
