export * from "./agents/index.ts";
export type * from "./planning/plan.ts";
export type * from "./run/events.ts";
export { foldEvent, foldEvents } from "./run/fold.ts";
export * from "./run/report.ts";
export * from "./run/result.ts";
export type * from "./run/state.ts";
export type * from "./run/task.ts";
export * from "./wording/amounts.ts";
