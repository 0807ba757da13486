export type * from "./runners/runner.ts";
export type * from "./runs/requests.ts";
