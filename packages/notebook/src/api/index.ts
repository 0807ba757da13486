export { api, ApiError, succeeded, unwrap } from "./client.ts";
export { type Connection, onResync, socketUrl, subscribe, useConnection } from "./stream.ts";
export { refresher } from "./refresher.ts";
