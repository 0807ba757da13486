import type { AgentEvent, Usage } from "../agents/events.ts";
import type { RunHeader, RunSettings } from "./events.ts";
import type { Answer, Basis, CellStatus, InstanceInfo, Key, Reason, Result, RunStatus, Stamp } from "./result.ts";
import type { Question } from "./task.ts";

export interface Attempt {
  /** Names its log. A container's attempt has none. */
  stamp?: Stamp;
  startedAt: number;
  endedAt?: number;
  status: CellStatus;
  reason?: Reason;
  because?: string;
  usage?: Usage;
  activity: (AgentEvent & { at: number })[];
  warnings: string[];
  worker?: string;
}

export interface AskedQuestion {
  id: string;
  key: Key;
  question: Question;
  askedAt: number;
  basis?: Basis;
  expiresAt?: number;
  answer?: Answer;
}

export interface InstanceState extends InstanceInfo {
  status: CellStatus;
  reason?: Reason;
  /** False from a resume until the run reaches it again, which it may not if the document or a list has changed. */
  listed: boolean;
  replacedBy?: Key;
  attempts: Attempt[];
  questions: AskedQuestion[];
  /** Its last finished result. It outlives a resume, until the cell starts again. */
  result?: Result;
  /** `result` comes from another run. */
  borrowed?: boolean;
  /** Why its result was dropped. */
  discarded?: string;
  handles?: Key[];
  items?: { listed: number; taken: number };
  /** Its attempts' and those of all cells inside it. */
  costUsd: number;
  /** More may have been spent than `costUsd`. */
  costIncomplete?: boolean;
}

export interface RunState extends RunHeader {
  seq: number;
  status: RunStatus;
  reason?: Reason;
  /** Cancelled or over budget, and not yet ended. */
  stopping?: boolean;
  /** Where its cells have left the project, which is where its git cells may act. */
  branch?: string;
  sources: Record<string, string>;
  settings: RunSettings;
  /** The first start and each resume. */
  sittings: { startedAt: number; endedAt?: number }[];
  /** The time of the last event. */
  updatedAt: number;
  instances: Map<Key, InstanceState>;
  /** Those that await an answer, by id. */
  questions: Map<string, AskedQuestion>;
  notices: { key?: Key; message: string; at: number }[];
  costUsd: number;
  costIncomplete?: boolean;
}
