import type { CellId } from "@lanebook/document";
import type {
  Answer,
  Basis,
  CellStatus,
  InstanceInfo,
  Key,
  Reason,
  Result,
  RunOrigin,
  RunStatus,
  Stamp,
} from "./result.ts";
import type { Progress, Question, Task } from "./task.ts";

/** Which cells were asked for. Empty for a whole run. */
export interface Selection {
  only?: CellId[];
  from?: CellId;
  to?: CellId;
  stale?: boolean;
}

export interface Stub {
  output: string;
  status: "succeeded" | "failed";
}

/** All that was asked of a run, beside its sources. */
export interface RunSettings {
  inputs: Record<string, string>;
  /** Overrides only. */
  variables: Record<string, string>;
  selection: Selection;
  /** Approvals given in advance, by address: a cell's id, after those of the `pipeline` cells around it and `/`. */
  approvals?: Record<string, Answer>;
  budget?: number;
  concurrency?: number;
  noCache?: boolean;
  /** By address. */
  stubs?: Record<string, Stub>;
  /** The run whose AI answers stand in. */
  replay?: string;
  origin: RunOrigin;
}

export interface RunHeader {
  id: string;
  /** Absolute paths, links resolved. */
  project: string;
  path: string;
  name: string;
}

export type EventBody =
  /** `sources` holds the text of the pipeline and its sub-pipelines, by absolute path. */
  | { type: "run-started"; header: RunHeader; sources: Record<string, string>; settings: RunSettings }
  | { type: "run-resumed"; sources: Record<string, string>; settings: RunSettings }
  | { type: "source-read"; path: string; source: string }
  /** These results no longer count, for these reasons. */
  | { type: "results-discarded"; reasons: Record<Key, string> }
  | { type: "cells-added"; cells: InstanceInfo[] }
  /**
   * `handles` is set on a failure handler: what it is attached to. `because` says why work is repeated. An attempt that
   * `restores` a process or a value leaves the cell's result standing, so a crash in it repeats nothing after it.
   */
  | { type: "attempt-started"; key: Key; stamp?: Stamp; because?: string; handles?: Key[]; restores?: boolean }
  | { type: "attempt-progressed"; key: Key; progress: Progress }
  | { type: "attempt-failed"; key: Key; reason: Reason; exitCode?: number; retryInMs: number }
  /** An `each` knows its list. Fewer are `taken` than `listed` under `limit`. */
  | { type: "items-listed"; key: Key; listed: number; taken: number }
  | {
      type: "question-asked";
      key: Key;
      id: string;
      question: Question;
      basis?: Basis;
      timeoutMs?: number;
      /** Where its diff is taken. */
      folder?: Pick<Task, "worktree" | "cwd">;
    }
  | { type: "question-answered"; key: Key; id: string; answer: Answer }
  | { type: "cell-parked"; key: Key; reason: Reason }
  | { type: "cell-ended"; key: Key; status: CellStatus; reason?: Reason; result?: Result }
  /** Its result from before a resume stands. */
  | { type: "cell-kept"; key: Key }
  /** It does not run here, and its result from another run supplies its values. */
  | { type: "cell-borrowed"; key: Key; reason: Reason; result: Result }
  | { type: "notice"; key?: Key; message: string }
  | { type: "run-stopping"; reason: Reason }
  /** The branch that the project started on, or that a cell has switched it to. Only runs with git cells note it. */
  | { type: "branch-noted"; branch: string }
  /** With `waiting`, the run is parked. */
  | { type: "run-ended"; status: Exclude<RunStatus, "running">; reason?: Reason };

/** `seq` counts from 1 in each run. `at` is milliseconds since the epoch. */
export type RunEvent = EventBody & { seq: number; at: number };
