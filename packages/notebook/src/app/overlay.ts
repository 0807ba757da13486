import { create } from "zustand";
import { currentDocument } from "../document/context.ts";
import type { BlockKey } from "../document/outline.ts";

/** Where in a run of prose something goes: an offset in its text, or its end. */
export interface Spot {
  key: BlockKey;
  offset?: number;
}

export type Overlay =
  | { type: "palette" | "keys" | "settings" | "problems" }
  | { type: "options"; key: BlockKey }
  | { type: "insert"; spot: Spot; anchor?: DOMRect };

/** The one dialog or picker that is open over the editor. */
export const useOverlay = create<{ overlay?: Overlay }>(() => ({}));

export function openOverlay(overlay: Overlay): void {
  useOverlay.setState({ overlay });
}

/** Gives the keyboard back to the block that had it. */
export function closeOverlay(): void {
  useOverlay.setState({ overlay: undefined });
  currentDocument()?.refocus();
}
