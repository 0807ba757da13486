import type { Answer, Outcome, Progress, Question, Task } from "@lanebook/engine";
import type { Stream } from "../runners/runner.ts";
import type { FileState } from "./files.ts";
import type { Origin } from "./origin.ts";

/** A worker's first post, and the only one that is not sealed. */
export interface Greeting {
  worker: string;
  name: string;
  publicKey: string;
}

export interface Assignment {
  task: Task;
  run: string;
  /** Names the checkouts that it may use: those of its project, or of its worktree. */
  checkouts: string;
  origin: Origin;
  files: FileState;
  /** The kernel's folder of outputs, with which the paths of `.file` values in the task begin. */
  outputs: string;
  /** The names of all the run's secrets, and of those without which this task must not start. */
  secrets: { declared: string[]; required: string[] };
  /** What to mask among the task's values. */
  hidden: string[];
  canAsk: boolean;
}

/** `pack` and `file` carry bytes. Closing the mailbox stops the attempt. */
export type ToWorker =
  | { type: "pack" }
  | { type: "file"; name: string }
  | { type: "start"; assignment: Assignment }
  | { type: "answer"; question: number; answer: Answer };

export interface Report {
  outcome: Outcome;
  /** What to mask among the outcome's true values. */
  hidden: string[];
  changed?: { from: FileState; to: FileState };
}

/** `log` and `pack` carry bytes. */
export type FromWorker =
  | { type: "log"; stream: Stream }
  | { type: "progress"; progress: Progress }
  | { type: "question"; id: number; question: Question }
  | { type: "pack" }
  | { type: "report"; report: Report };
