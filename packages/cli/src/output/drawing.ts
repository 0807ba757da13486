import { renderWorkflowMermaid, renderWorkflowSVG, type View, type WorkflowGraph } from "@lanebook/lanes";
import { inertLine } from "./inert.ts";
import { print, printError, printJson } from "./streams.ts";

export interface DrawingOptions {
  format?: "svg" | "mermaid" | "json";
  view?: View;
  json?: boolean;
}

export function printGraph(graph: WorkflowGraph, { format = "svg", view, json }: DrawingOptions): void {
  for (const warning of graph.warnings) printError(`warning: ${inertLine(warning)}`);
  if (json || format === "json") printJson(graph);
  else print(format === "svg" ? renderWorkflowSVG(graph, view) : renderWorkflowMermaid(graph));
}
