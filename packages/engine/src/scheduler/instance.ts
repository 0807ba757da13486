import type { Cell, CellId, Edge, Options } from "@lanebook/document";
import type { Basis, CellStatus, InstanceInfo, Key, Memory, Reason, Result, Stamp } from "../run/result.ts";
import { isWork } from "../run/result.ts";
import type { Gap, Value } from "../values/value.ts";
import type { PipelineFile } from "./protocol.ts";

/** An input, a variable, an item, `index` or `iteration`. */
export interface Named {
  /** `reveal` asks for the true text behind masked secrets. */
  read(reveal: boolean): Value | Gap;
  /** Inputs, items and rounds say what the work is for, so every script depends on them, named or not. */
  defining: boolean;
}

/** Where ids have one meaning: a pipeline, one item of an `each` or one round of a `loop`. */
export interface Scope {
  /** Starts the key of each instance in it. */
  prefix: string;
  /** As `prefix`, without rounds and revisions, so that a cell can find its earlier self. */
  lineage: string;
  file: PipelineFile;
  /** The scope around it in the same pipeline. */
  outer?: Scope;
  /** The paths of the pipelines that led to it, and its own. */
  callers: string[];
  /** The latest revision of each cell. */
  instances: Map<CellId, Instance>;
  names: Map<string, Named>;
  /** What its instances tell of where they are. */
  where: Pick<InstanceInfo, "within" | "item" | "iteration">;
  rank: number[];
  /** Called as each instance in it ends, before any that waits for it goes on. */
  watch?(ended: Instance): void;
}

/** What flows along edges. Never changed, so a chain of cells shares one. */
export interface Legacy {
  /** Each exported name's cell. The value is in that cell's result. */
  exports: ReadonlyMap<string, Instance>;
  /** The nearest results upstream. A result is stale when these are no longer the ones it was made after. */
  marks: Readonly<Record<Key, string>>;
  /** Upstream cells that leave a process or a worktree behind for those that follow. */
  services: readonly Instance[];
}

/** Why a container, or the run, starts nothing more. */
export interface Halt {
  /** What becomes of the cells that have not started. */
  status: "cancelled" | "skipped" | "blocked";
  reason: Reason;
  stops: "all" | "ai" | "none";
  spares: "none" | "always" | "handlers";
}

export interface Pool {
  size: number;
  free: number;
  /** Counts AI cells alone. */
  aiOnly?: boolean;
  /** Set by the user, so no inner container lifts it. */
  fixed: boolean;
  queue: Instance[];
  head: number;
}

export interface Budget {
  limit: number;
  spent: number;
  owner: Instance;
}

export interface Attempt {
  stamp: Stamp;
  spentUsd: number;
  timer?: number;
  /** Why it was told to stop. */
  stop?: { status: "cancelled" | "failed"; reason: Reason; final: boolean };
}

export interface Ending {
  status: CellStatus;
  reason?: Reason;
  result?: Result;
  /** The failure that a blocked or skipped instance passes on. */
  fault?: Key;
}

export interface Link {
  edge: Edge;
  /** What it waits for: the cell that the edge names, or the loop around that cell. */
  source: Instance;
  target?: Instance;
}

/** One cell in one scope, as the scheduler tracks it. The root, items and rounds are instances too. */
export interface Instance {
  key: Key;
  info: InstanceInfo;
  cell: Cell;
  scope: Scope;
  parent?: Instance;
  /** Its place in the document, with items and rounds unrolled. */
  rank: number[];
  /** One of the steps that Lanebook adds around an item in a worktree. */
  step?: "open" | "setup" | "merge" | "close";
  /** False for a cell that a partial run leaves out, which borrows its result from another run. */
  selected: boolean;
  /** Left out of the events: it is inside an item, round or sub-pipeline that the run leaves out. */
  quiet: boolean;

  phase: "pending" | "restoring" | "queued" | "running" | "delayed" | "asking" | "parked" | "open" | "ended";
  waitsFor: number;
  waiters: Instance[];
  /** It has ended, and those that waited for it know. */
  announced?: boolean;
  links: Link[];
  options: Options;
  inherited: Legacy;
  passes: Legacy;
  basis?: Basis;
  ending?: Ending;
  /** Where its result came from, if not from work in this sitting. */
  origin?: "kept" | "borrowed";
  /** Why it runs although it ran before, or why its borrowed result is out of date. */
  stale?: string;
  because?: string;
  /** In a rehearsal: its result is made up, or whether it runs cannot be told. */
  unknown?: boolean;
  uncertain?: string;

  attempts: number;
  attempt?: Attempt;
  timer?: number;
  spentUsd: number;
  pools: Pool[];
  holdsSlot?: boolean;
  budgets: Budget[];
  memory?: Memory;
  /** Its result stands, and it runs only to bring back what it leaves behind for these. */
  restoring?: { result: Result; waiters: Instance[] };
  /** It runs again without being stale, so if it succeeds it keeps this identity and nothing after it repeats. */
  keepsStamp?: Stamp;
  restored?: boolean;
  /** False once restoring it has failed. */
  restorable?: boolean;
  /** Its worktree was still there, with all that `setup` did to it. */
  foundIntact?: boolean;
  /** Values that were read from it, parsed once. */
  parsed?: Map<string, Value | Gap>;

  /** On a critic: which review this is, from 1. */
  review: number;
  /** What a critic said of the version before. */
  feedback?: string;

  children: Instance[];
  /** Children that a revision has replaced. */
  replaced: Instance[];
  /** Children that have not ended. */
  open: number;
  /** What its children inherit. */
  bequest: Legacy;
  /** It is in the run's events as started, which a container is only once something inside it works. */
  active?: boolean;
  halt?: Halt;
  /** How it ends, whatever its children do. */
  verdict?: Ending;
  /** Called whenever it may have room for more children. True if it opened one or has more to open. */
  proceed?(): boolean;
  worktree?: string;
  /** The scope of its children, if they have their own. */
  inner?: Scope;
  /** On an item: it counts against the number that may be open at once. */
  seated?: boolean;
  /** On an `each`: it can open this many more items at once. */
  seats?: number;
}

export const NO_LEGACY: Legacy = { exports: new Map(), marks: {}, services: [] };

export function isContainer(cell: Cell): boolean {
  return !isWork(cell);
}

export function* ancestry(instance: Instance | undefined): Generator<Instance> {
  for (let at = instance; at; at = at.parent) yield at;
}

export function compareRanks(a: Instance, b: Instance): number {
  const differing = a.rank.findIndex((place, depth) => place !== b.rank[depth]);
  return differing === -1 ? a.rank.length - b.rank.length : (a.rank[differing] ?? 0) - (b.rank[differing] ?? -1);
}

export function resultOf(instance: Instance): Result | undefined {
  return instance.ending?.result;
}

/** A failure that `allow-failure` does not let pass. */
export function failedHard({ ending }: Instance): boolean {
  return ending?.status === "failed" && !ending.result?.allowed;
}

/** It runs whatever happened before it. */
export function isAlwaysHandler(cell: Cell): boolean {
  if (!cell.handler) return false;
  const conditions = cell.edges.flatMap(({ on }) => on ?? []);
  return conditions.length === 0 ? cell.options.on === "always" : conditions.every((on) => on === "always");
}

export function isFailureHandler(cell: Cell): boolean {
  return cell.handler && cell.edges.some(({ on }) => on === "failure");
}

/** The note of the critic that sent back this instance, or a container around it. */
export function feedbackFor(instance: Instance): string | undefined {
  for (const { feedback } of ancestry(instance)) if (feedback !== undefined) return feedback;
  return undefined;
}
