import type { Answer, Outcome, Progress, Question, Task } from "@lanebook/engine";

export type Stream = "stdout" | "stderr";

/** A terminal that an `interactive` cell runs in. */
export interface CellTerminal {
  write(input: string): void;
  resize(columns: number, rows: number): void;
}

/** The secrets of one run. */
export interface Secrets {
  /** The values of those that a pipeline names, without the exports that only look like credentials. */
  readonly declared: ReadonlyMap<string, string | undefined>;
  /** `base` with these secrets added and every other secret of the run removed. */
  environment(base: NodeJS.ProcessEnv, names: string[]): NodeJS.ProcessEnv;
  /** The `.env` file, if it holds secrets of the run other than these. */
  withheldOnDisk(names: string[]): { file: string; names: string[] } | undefined;
  /** Masks this export from now on, if it looks like a credential. */
  noticeExport(name: string, value: string): void;
  mask(text: string): string;
  /** Masks text that comes in pieces. `push` keeps back an end that may start a secret, which `flush` gives up. */
  stream(): { push(text: string): string; flush(): string };
}

/** What the runners of one run share. */
export interface RunPlace {
  run: string;
  project: string;
  /** The store's folder. */
  home: string;
  secrets: Secrets;
}

export interface AttemptContext {
  /** On abort, the runner ends all that the task started, and only then resolves as `stopped`. */
  signal: AbortSignal;
  /** The absolute folder to work in, from the task's `worktree` and `cwd`. It exists. */
  cwd: string;
  /** Appends to the attempt's log, which masks it. A background cell may go on writing after its outcome. */
  write(stream: Stream, chunk: Uint8Array | string): void;
  emit(progress: Progress): void;
  /** Absent when there is nobody to ask. It never settles once `signal` has aborted. */
  ask?: (question: Question) => Promise<Answer>;
  /** Hands an `interactive` cell's terminal to the person. Absent when there is none. */
  attach?: (terminal: CellTerminal) => void;
  /** A background cell that had succeeded has exited by itself. */
  exitedLater(exitCode: number): void;
}

export interface Runner<Kind extends Task = Task> {
  /** An expected failure is an outcome. It rejects only for a bug. */
  run(task: Kind, context: AttemptContext): Promise<Outcome>;
  /** Whether a process that a finished task started is still alive. */
  lingers?(): boolean;
  /** Ends what finished tasks left alive, unless detached, and names it. */
  close?(): Promise<{ key: string; command: string }[]>;
}
