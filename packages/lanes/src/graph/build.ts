import { graphOfTranscript, type TranscriptSource } from "../agents/transcript.ts";
import { type DocumentSource, graphOfDocument } from "./from-document.ts";
import { graphOfRun, type RunSource } from "./from-run.ts";
import type { WorkflowGraph } from "./model.ts";
import { withTimings } from "./totals.ts";
import { withWorkers } from "./workers.ts";

export type GraphSource = DocumentSource | RunSource | TranscriptSource;

/** The lanes, nodes and edges of a document, a run or a Claude Code transcript. It never throws on bad input. */
export function buildWorkflowGraph(source: GraphSource): WorkflowGraph {
  if ("pipeline" in source) return withWorkers(graphOfDocument(source));
  return withTimings("run" in source ? withWorkers(graphOfRun(source)) : graphOfTranscript(source));
}
