import type { CellId, Options, Script } from "@lanebook/document";
import type { AgentEvent, Usage } from "../agents/events.ts";
import type { Key, Reason, Result, Stamp } from "./result.ts";

interface TaskBase {
  stamp: Stamp;
  key: Key;
  cell: CellId;
  /** The worktree that stands in for the project's folder, as its `open` task named it. */
  worktree?: string;
  /** Relative to the project's folder, unless absolute. */
  cwd?: string;
  /** `env.NAME` options, the containers' included. They win over everything else in the environment. */
  env: Record<string, string>;
  /** The secrets that it may have, by name. Any other secret of the run stays out of its environment. */
  secrets: string[];
  runsOn?: string;
  /** With `runsOn`: the cells that follow each other in one checkout, and whether more of them are to come. */
  lane?: { key: Key; goesOn: boolean };
  /** With `runsOn`: its item's setup, for a checkout that has not had it. */
  setup?: Task;
  /** Digests by the name of what they stand for, so that a miss can say what changed. */
  cache?: { watch: string[]; fingerprint: Record<string, string> };
}

export interface ShellTask extends TaskBase {
  kind: "shell";
  interpreter: Script["interpreter"];
  code: string;
  /** Inputs, variables, the item, `index` and `iteration`: in the environment, and of any size. */
  values: Record<string, string>;
  /** Inherited exports, over `values`. `null` unsets a name. */
  exports: Record<string, string | null>;
  /** The values of the references in `code` and `ready`: shell variables that no child inherits. */
  references: Record<string, string>;
  /** `file` is absolute. Without either, stdin is empty. */
  stdin?: { text: string } | { file: string };
  interactive?: boolean;
  /** Succeeds once started or, with `ready`, once that command does. */
  background?: boolean;
  ready?: string;
  detach?: boolean;
  /** A `git` cell with a code fence. */
  holdsGitLock?: boolean;
}

export interface AiTask
  extends
    TaskBase,
    Pick<
      Options,
      | "model"
      | "agent"
      | "effort"
      | "max-turns"
      | "max-tokens"
      | "temperature"
      | "tools"
      | "allow"
      | "permissions"
      | "outputs"
      | "schema"
    > {
  kind: "ai";
  prompt: string;
  /** All the secrets that the pipelines around it declare. A sub-pipeline may be found only as the run goes. */
  declaredSecrets: string[];
  /** The stored outputs that it is handed by `.file`, which it may read. */
  files?: string[];
  /** For a worker: the setting of the machine that started the run, which wins over its own. */
  defaultModel?: string;
  /** What is left of the tightest budget around it. */
  budgetUsd?: number;
  /** The conversation to fork. */
  fork?: Result["session"];
  /** It must return a verdict and a note. The prompt already holds the draft. */
  critic?: boolean;
}

export interface GitTask extends TaskBase, Pick<Options, "name" | "from" | "paths" | "remote"> {
  kind: "git";
  action: NonNullable<Options["action"]>;
  message?: string;
}

/**
 * Opens or closes the worktree of one item. Opening again, in a resume, finds the same one with
 * its work. `open` gives the worktree's name as its output.
 */
export interface WorktreeTask extends TaskBase {
  kind: "worktree";
  /** `merge` commits, merges and removes. `close` removes it only if it holds no unmerged work. */
  action: "open" | "merge" | "close";
  item: Key;
  /** The worktree in which the item's finished cells worked. A partial run may have it from an earlier run. */
  name?: string;
  /** The item as text, for the branch's name and the commit's message. */
  label: string;
  /** The documents that lead to it, whose uncommitted changes no worktree needs. */
  documents?: string[];
}

export type Task = ShellTask | AiTask | GitTask | WorktreeTask;

/** What a runner may report before its outcome. */
export type Progress =
  | { type: "agent"; event: AgentEvent }
  | { type: "usage"; usage: Usage }
  | { type: "warning"; message: string }
  | { type: "cache-miss"; message: string }
  /** It cannot work yet, such as for want of a worker. No `message` means that it works again. */
  | { type: "held"; message?: string }
  | { type: "worker"; name: string }
  /** These attempts are one, which went on on its worker while Lanebook was away. It had spent `spentUsd`. */
  | { type: "reattached"; stamps: Stamp[]; spentUsd: number };

export type Question =
  | { kind: "approval"; text: string; choices?: string[]; canRevise?: boolean; showDiff?: boolean; diff?: string }
  | { kind: "permission"; tool: string; input: unknown; summary: string; agent?: string }
  | {
      kind: "questions";
      questions: { question: string; options: { label: string; description?: string }[]; multiple?: boolean }[];
    };

/** How a task ended. `output` is for a runner whose output is not its standard output. */
export interface Outcome extends Pick<Result, "exitCode" | "verdict" | "note" | "session"> {
  /** `stopped`: it obeyed its signal. `parked`: it can only go on later, as after a usage limit. */
  status: "succeeded" | "failed" | "stopped" | "parked" | "interrupted";
  reason?: Reason;
  /** Another attempt cannot help, as when the CLI is signed out. */
  final?: boolean;
  output?: { text: string; json?: boolean };
  /** A worker has masked its standard output. The true text is absent if it is too long for a reference. */
  maskedOutput?: { trueText?: string };
  /** True values. The kernel masks them. */
  exports?: Record<string, string | null>;
}
