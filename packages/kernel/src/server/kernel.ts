import type { EventHub } from "./stream/hub.ts";

/** What every feature's routes are given. */
export interface Kernel {
  /** The project's folder: absolute, with links resolved. */
  readonly project: string;
  readonly events: EventHub;
  /** Runs when the kernel stops, while the notebook can still hear events. */
  onClose(cleanUp: () => unknown): void;
}
