import type { WorkflowGraph } from "../graph/model.ts";
import { flowSvg } from "./flow-svg.ts";
import { timelineSvg } from "./timeline-svg.ts";

export type View = "flow" | "timeline";

/** A picture that stands alone: it has no script or style sheet, and loads nothing. */
export function renderWorkflowSVG(graph: WorkflowGraph, view: View = "flow"): string {
  return view === "flow" ? flowSvg(graph) : timelineSvg(graph);
}
