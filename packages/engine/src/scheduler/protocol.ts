import type { Pipeline } from "@lanebook/document";
import type { EventBody, RunSettings } from "../run/events.ts";
import type { Answer, Basis, Exports, Key, Memory, Output, Reason, Result, RunStatus, Stamp } from "../run/result.ts";
import type { Outcome, Task } from "../run/task.ts";

export interface PipelineFile {
  path: string;
  pipeline: Pipeline;
}

/** All that the scheduler needs from outside. Each is a lookup, so the same answers give the same run. */
export interface World {
  digest(text: string): string;
  readOutput(output: Output): string | Reason;
  readLog(log: Stamp): string | Reason;
  /** `stamp` names the file, if one is needed. */
  storeOutput(stamp: Stamp, text: string): Output;
  /** An absolute path. `stamp` names the file, if there is none yet. */
  outputFile(stamp: Stamp, output: Output): string | Reason;
  /** The text of the file that an AI cell's option names, if it has one. */
  readDefinition(option: "agent" | "schema", name: string): string | undefined;
  loadPipeline(from: string, src: string): PipelineFile | Reason;
}

/** Given while the run was parked. It counts only if the question is still about the same things. */
export interface ParkedAnswer {
  answer: Answer | "expired";
  basis?: Basis;
}

/** What a run had done before this sitting. */
export interface Past {
  /** Each stands if its basis still holds, a failure too. */
  results: ReadonlyMap<Key, Result>;
  /** Why an instance has none. */
  reasons: ReadonlyMap<Key, string>;
  /** What this resume gives up, with the results that `--stale` had taken from other runs. */
  discarded?: ReadonlyMap<Key, string>;
  /** The results that failed only on a limit, and that a resume takes as they are. */
  accepted: ReadonlySet<Key>;
  spentUsd: ReadonlyMap<Key, number>;
  answers: ReadonlyMap<Key, ParkedAnswer>;
  /**
   * The results that have been made or kept since the latest resume. A run that only carries on, with an answer or a
   * cancel, does not question them again.
   */
  confirmed: ReadonlySet<Key>;
  /** `on=always` cells whose results are not confirmed run again. */
  repeatAlways: boolean;
}

export interface Setup {
  /** Starts each stamp of this sitting: `RUN/SITTING`. */
  sitting: string;
  file: PipelineFile;
  /** Inputs and variables, with defaults and overrides applied. */
  values: Record<string, string>;
  settings: RunSettings;
  canAsk: boolean;
  past?: Past;
  /** The latest results of other runs, for the cells that a partial run leaves out. */
  elsewhere?: ReadonlyMap<Key, Result>;
  /** Approvals that need not be asked again if their result from `elsewhere` still holds. */
  heldApprovals?: ReadonlySet<Key>;
  replayed?: ReadonlyMap<Key, Result>;
  memories?: ReadonlyMap<Stamp, Memory>;
  /** Work ends at once with an unknown result, to find out what a run would do. */
  rehearsal?: boolean;
}

/** An outcome once the kernel has stored its output and masked it. */
export interface Finished extends Omit<Outcome, "output" | "exports" | "maskedOutput"> {
  output?: Output;
  exports?: Exports;
  memory?: Memory;
  cached?: { stamp: Stamp; savedUsd: number };
}

export type Signal =
  | { type: "start"; cancelled?: boolean }
  | { type: "finished"; stamp: Stamp; finished: Finished }
  /** What the attempt has cost in all. */
  | { type: "spent"; stamp: Stamp; usd: number }
  /** The attempt waits for a person, and needs no slot until it goes on. */
  | { type: "paused"; stamp: Stamp; paused: boolean }
  | { type: "exited-later"; stamp: Stamp; exitCode: number }
  | { type: "answered"; question: string; answer: Answer }
  | { type: "timer"; id: number }
  | { type: "cancel" }
  /** Nobody can answer any more. */
  | { type: "left" };

export type Command =
  | { type: "run"; task: Task }
  | { type: "stop"; stamp: Stamp }
  | { type: "set-timer"; id: number; ms: number }
  | { type: "clear-timer"; id: number };

/** The events must be stored before the commands are carried out. */
export interface Step {
  events: EventBody[];
  commands: Command[];
  /** Nothing is left to do. With `waiting`, a signal may still wake the run. */
  end?: { status: Exclude<RunStatus, "running" | "interrupted">; reason?: Reason };
}
