export type { ErrorBody } from "./errors.ts";
export type { Api } from "./routes.ts";
export { type RunningServer, type ServerOptions, startServer } from "./start.ts";
export type * from "./topics.ts";
