import type { Diagnostic } from "@lanebook/document";
import type { Answer, Estimate, Key, Plan, RunEvent, RunSettings, RunState, Stamp } from "@lanebook/engine";
import type { CellTerminal, Stream } from "../runners/runner.ts";

/** Why nothing ran. With `at`, it has a place in a document. */
export interface Problem {
  severity: Diagnostic["severity"];
  code: string;
  message: string;
  fix: string;
  at?: { path: string; source: string; span: Diagnostic["span"] };
  /** A resume that names this branch would not have the problem. */
  branch?: string;
}

export interface Refusal {
  problems: Problem[];
}

export interface RunRequest {
  /** The pipeline's absolute path. */
  path: string;
  /** `inputs` holds what was given. Defaults are filled in and types checked from there. */
  settings: RunSettings;
  /** The person has agreed that a commit may take the changes that the tree already holds. */
  takeChanges?: boolean;
}

export interface ResumeRequest {
  run: string;
  /** These replace the run's own values of the same names. */
  inputs?: RunSettings["inputs"];
  variables?: RunSettings["variables"];
  budget?: number;
  concurrency?: number;
  approvals?: RunSettings["approvals"];
  /** The branch to carry on in, although the run left the project on another. */
  branch?: string;
  /** Retry only the failures at or inside these instances. */
  retry?: Key[];
}

/** Whoever watches a run from inside its process. */
export interface RunHost {
  /** Somebody can answer. Otherwise an approval parks the run and a tool prompt fails its cell. */
  canAsk: boolean;
  /** Leave background cells alive when the run ends, until `release`. */
  keepBackground?: boolean;
  /** Each event, once it is stored and folded. */
  onEvent?(event: RunEvent, state: RunState): void;
  /** Masked bytes, once they are in the log. */
  onOutput?(key: Key, stamp: Stamp, stream: Stream, chunk: Uint8Array): void;
  onTerminal?(key: Key, terminal: CellTerminal): void;
}

/** A run that this process owns. */
export interface LiveRun {
  readonly state: RunState;
  /** Settles when the run has ended or parked. */
  readonly done: Promise<RunState>;
  /** False if no such question awaits an answer. */
  answer(questionId: string, answer: Answer): boolean;
  /** The first lets `on=always` cells run. The second stops them too. */
  cancel(): void;
  /** Nobody can answer any more, so the run parks once only questions are left. */
  leave(): void;
  /** Whether `keepBackground` has left a process alive. */
  lingers(): boolean;
  release(): Promise<void>;
}

/** A run that has passed every check, and of which nothing has run or been stored. */
export interface PreparedRun {
  warnings: Problem[];
  /** The text that it will run, by path. */
  sources: Record<string, string>;
  plan(): Plan;
  estimate(): Estimate;
  /** A refusal here means that another process has taken the run meanwhile. */
  start(host: RunHost): LiveRun | Refusal;
}

/** A message to the process that owns a run. */
export type RunMessage = { type: "answer"; question: string; answer: Answer } | { type: "cancel" };
