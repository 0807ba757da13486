import type { CellId, Edge, Kind } from "@lanebook/document";

/**
 * Names one instance of a cell in a run, and is the same in every run that reaches it: `test`, `green#2/test`
 * (a round), `migrate[a.ts]/fix` (an item), `open-pr/push` (a sub-pipeline), `draft@2` (a revision).
 */
export type Key = string;

/** Names one attempt among all runs, and its files: `RUN/SITTING.NUMBER`. */
export type Stamp = string;

export type CellStatus =
  | "pending"
  | "running"
  | "waiting"
  | "succeeded"
  | "failed"
  | "skipped"
  | "blocked"
  | "cancelled"
  | "interrupted";

export const RUN_STATUSES = [
  "running",
  "waiting",
  "succeeded",
  "failed",
  "over-budget",
  "cancelled",
  "interrupted",
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** What can start a run. */
export const RUN_ORIGINS = ["cli", "notebook", "schedule", "webhook", "mcp"] as const;
export type RunOrigin = (typeof RUN_ORIGINS)[number];

export interface Reason {
  /** For programs: `exited`, `timed-out`, `blocked`, `rejected`, `over-budget` and so on. */
  code: string;
  /** For people, lower case and without the cell's own id: "exited with 1". */
  message: string;
  /** The instance at fault, if it is another. */
  by?: Key;
}

/** What is known of an instance before it runs. An item or a round is an instance too: the group of its cells. */
export interface InstanceInfo {
  key: Key;
  /** An item or a round has its container's id. */
  id: CellId;
  kind: Kind | "item" | "round";
  title?: string;
  parent?: Key;
  /** Sorts siblings: a cell's place in its document, an item's index or a round's number. */
  position: number;
  /** What it waits for: its cell's edges, each `from` an instance's key. */
  edges?: Edge[];
  handler?: boolean;
  /** The ids of the `pipeline` cells that it runs inside, outermost first. */
  within?: CellId[];
  /** Of the nearest `each` or `loop` around it. */
  item?: unknown;
  iteration?: number;
  /** From 2, when a critic has asked for it again. */
  revision?: number;
  /** The earlier revision. */
  replaces?: Key;
}

export const INLINE_OUTPUT_BYTES = 64 * 1024;

/** The most that one reference may hold. */
export const REFERENCE_LIMIT_BYTES = 16 * 1024 * 1024;

/** Always masked. Standard output has lost its final newline in `text`, but not in `file`. */
export interface Output {
  /** The whole output, or its first `INLINE_OUTPUT_BYTES` if there is a `file`. */
  text: string;
  /** Relative to the store's folder. */
  file?: string;
  bytes?: number;
  /** The text is JSON that Lanebook wrote or checked. */
  json?: boolean;
  /** Masking changed it, so the true text exists in memory only. */
  masked?: boolean;
}

/** Whether the command wrote a newline after this short output. */
export function lostFinalNewline({ text, file, bytes = 0 }: Output): boolean {
  return file === undefined && bytes > new TextEncoder().encode(text).length;
}

/** `null` is a name that the cell unset. A masked value exists in memory only. */
export type Exports = Record<string, string | null | { masked: true }>;

/** The true values behind a result's masked ones. Never part of an event. */
export interface Memory {
  output?: string;
  exports?: Record<string, string>;
}

/** What a result was made from. It is stale once any part differs. */
export interface Basis {
  definition: string;
  /** Digests of the inputs, variables and inherited settings that it depends on. */
  values?: Record<string, string>;
  /** Digests of an AI cell's agent and schema files. */
  files?: Record<string, string>;
  /** The results that it came after. */
  after?: Record<Key, string>;
}

export interface Answer {
  decision: "approve" | "reject" | "revise";
  choice?: string;
  note?: string;
  /** To Claude's questions: each question's text to the chosen label. */
  replies?: Record<string, string>;
  by: string;
  at: number;
  inAdvance?: boolean;
}

export interface Result {
  status: "succeeded" | "failed";
  reason?: Reason;
  /** The result's identity. A cache hit or a restored cell keeps that of the result it repeats. */
  stamp: Stamp;
  /** The attempt whose log belongs to it. */
  log?: Stamp;
  basis: Basis;
  output?: Output;
  exitCode?: number;
  exports?: Exports;
  /** A failure that `allow-failure` let pass. */
  allowed?: boolean;
  /** Of a failure handler: the attempts that had succeeded in what it is attached to, and that it may have rolled back. */
  undid?: Stamp[];
  verdict?: "accept" | "revise";
  note?: string;
  answer?: Answer;
  /** An approval from a single-cell run in the notebook, which later ones need not ask again. */
  holds?: boolean;
  /** The Claude Code conversation, and its running total then, for `continue`. */
  session?: { id: string; totalUsd: number };
  cached?: { savedUsd: number };
  standIn?: "stub" | "replay";
}

/** It does something itself, unlike a container, an item or a round. */
export function isWork({ kind }: Pick<InstanceInfo, "kind">): boolean {
  return kind === "shell" || kind === "ai" || kind === "git" || kind === "approval";
}
