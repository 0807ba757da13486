import type { CellId, Condition, Edge, Kind } from "@lanebook/document";
import type { CellStatus, Key, Stamp } from "@lanebook/engine";

export const MAIN_LANE = "main";

/** Work that goes one step after another. Two nodes that can run at once are never in one lane. */
export interface Lane {
  id: string;
  title: string;
  /** The lane that it branches from. */
  parent?: string;
  /** The remote workers that ran its cells, as text. */
  worker?: string;
  startedAt?: number;
  endedAt?: number;
  costUsd?: number;
  /** More may have been spent than `costUsd`. */
  costIncomplete?: boolean;
  tokens?: Tokens;
}

export interface Tokens {
  input: number;
  output: number;
}

/** A stretch of a node's time. One that is still going has no `endedAt`. */
export interface Span {
  kind: "work" | "wait";
  status: CellStatus;
  startedAt: number;
  endedAt?: number;
  /** Names the attempt's log. */
  stamp?: Stamp;
}

export interface GraphNode {
  /** A cell's id, after those of the `pipeline` cells around it. In a run, an instance's key. */
  id: string;
  lane: string;
  title: string;
  /** `items` stands for the items of an `each` that have no lane of their own. A `turn` is one reply of a model. */
  kind: Kind | "item" | "round" | "items" | "subagent" | "turn";
  /** It only opens the nodes that name it as their `container`, and does no work itself. */
  opens?: boolean;
  container?: string;
  /** On a subagent that is one node: how many callers deep it is. It is drawn under its cell, in that cell's column. */
  depth?: number;
  /** The cell of the top document that it belongs to. */
  cell?: CellId;
  /** The instance whose output it shows. */
  key?: Key;
  /** A few words under the title. */
  detail?: string;
  /** What the model said in a turn, cut short. */
  text?: string;
  status?: CellStatus;
  spans?: Span[];
  costUsd?: number;
  costIncomplete?: boolean;
  tokens?: Tokens;
  worker?: string;
  /** On the chain of work that decided when the whole ended. */
  critical?: boolean;
}

export interface GraphEdge {
  from: string;
  to: string;
  kind: "sequence" | "spawn" | "fan-in" | "data";
  /** Absent on an edge that has no condition, such as from a container to its first cell. */
  on?: Condition;
  why?: Edge["why"];
  /** The container that the edge really leads from. It is drawn from that container's last cells. */
  via?: string;
  /** Guessed from a prompt or from timing, for want of ids. */
  inferred?: boolean;
}

/** Where work may go round again: from the end of a loop to its start, or from a critic to its draft. */
export interface Repeat {
  from: string;
  to: string;
}

export interface WorkflowGraph {
  /** The main lane first, and each other after its parent. */
  lanes: Lane[];
  /** Each lane's nodes come in their order. */
  nodes: GraphNode[];
  edges: GraphEdge[];
  repeats: Repeat[];
  warnings: string[];
}
