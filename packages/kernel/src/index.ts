export { findProject } from "./project/root.ts";
export type * from "./runners/runner.ts";
export type * from "./runs/requests.ts";
