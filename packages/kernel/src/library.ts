// Apart from the main entry point, since the templates and the manual are bundled as text.
export { type Synced, syncAgents } from "./agents/sync.ts";
export { findTemplate, listTemplates, type Template } from "./templates/catalogue.ts";
export { createPipeline, placeForPipeline, renamedFor } from "./templates/copies.ts";
export { type Draft, DRAFT_BUDGET_USD, draftPipeline } from "./templates/draft.ts";
export { estimateTemplate } from "./templates/estimate.ts";
