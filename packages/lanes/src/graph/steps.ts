import type { Edge } from "@lanebook/document";
import type { GraphEdge, GraphNode, Lane } from "./model.ts";

/** Lanes and nodes that hang from one step: what an AI cell's agents did. Their main lane is the step's. */
export interface Graft {
  lanes: Lane[];
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** Where the edges out of the step are drawn from. */
  exits: string[];
}

/** A cell or an instance, before it has a lane. Documents and runs both come to this. */
export interface Step {
  node: Omit<GraphNode, "lane">;
  /** From the ids of other steps' nodes. */
  edges: Edge[];
  handler: boolean;
  children: Step[];
  /** It starts a lane, even where it could carry on the one above. */
  ownLane?: boolean;
  /** The node that it can send the work back to. A loop names itself. */
  repeats?: string;
  graft?: Graft;
}
