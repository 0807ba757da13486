export type { Transcript } from "./agents/transcript.ts";
export { buildWorkflowGraph, type GraphSource } from "./graph/build.ts";
export * from "./graph/model.ts";
export { type Box, FLOW, type FlowLayout, isPill, layoutFlow, pathThrough, type Point } from "./layout/flow.ts";
export {
  type Bar,
  type Connector,
  layoutTimeline,
  ticksBetween,
  type TimelineLayout,
  type Track,
} from "./layout/timeline.ts";
export { renderWorkflowMermaid } from "./render/mermaid.ts";
export { renderWorkflowSVG, type View } from "./render/svg.ts";
