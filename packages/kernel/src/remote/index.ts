export type * from "./cluster.ts";
export { type RunningWorker, startWorker, type WorkerOptions } from "./worker/worker.ts";
