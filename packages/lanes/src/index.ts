export type { Transcript } from "./agents/transcript.ts";
export { type SubagentUsage, usageOfReplies } from "./agents/usage.ts";
export { buildWorkflowGraph, type GraphSource } from "./graph/build.ts";
export * from "./graph/model.ts";
export type { CellResult } from "./graph/from-document.ts";
export { asidesOf } from "./layout/asides.ts";
export { backboneOf, type Box, type FlowLayout, isPill, layoutFlow, type Point } from "./layout/flow.ts";
export { describePauses } from "./layout/pauses.ts";
export { pathThrough, routeBetween, tipOf } from "./layout/routes.ts";
export {
  type Bar,
  barsBetween,
  type Cluster,
  type Connector,
  layoutTimeline,
  lookOf,
  ticksBetween,
  type TimelineLayout,
  type Track,
} from "./layout/timeline.ts";
export { renderWorkflowMermaid } from "./render/mermaid.ts";
export { renderWorkflowSVG, type View } from "./render/svg.ts";
