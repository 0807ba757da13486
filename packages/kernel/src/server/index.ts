export type { ErrorBody } from "./errors.ts";
export type { Api } from "./routes.ts";
export { type RunningServer, type ServerOptions, startServer } from "./start.ts";
export type * from "./topics.ts";
export type { ListedPipeline } from "./files/catalogue.ts";
export type { Snapshot } from "./files/disk.ts";
