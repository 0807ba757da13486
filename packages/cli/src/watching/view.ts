import type { CellStatus, InstanceState, Key, RunState } from "@lanebook/engine";
import type { Style } from "../output/style.ts";

/** Something that happened to a cell, apart from its output. */
export interface Remark {
  instance: InstanceState;
  tone: CellStatus | "warning";
  /** The plain word for it: "started", "failed". */
  headline: string;
  /** Time, cost and the like. */
  figures: string[];
  reason?: string;
}

/** Where a run is shown while it goes. */
export interface RunView {
  readonly style: Style;
  /** Called with the state after each event. */
  update(run: RunState): void;
  output(instance: InstanceState, lines: Buffer): void;
  /** A cell's line that has no end yet, such as a progress bar. */
  unfinished?(key: Key, peek: () => string): void;
  remark(remark: Remark): void;
  say(text: string): void;
  close(): void;
}

/** "failed: exited with 1", but not "blocked: blocked by test". */
export function withReason(headline: string, reason?: string): string {
  return reason?.startsWith(headline) ? reason : [headline, reason].filter(Boolean).join(": ");
}
