import { basename } from "node:path";
import { Hono } from "hono";
import { fileRoutes } from "./files/routes.ts";
import type { Kernel } from "./kernel.ts";
import { streamRoutes } from "./stream/routes.ts";

/** Everything under `/api`, a line for each feature. Keep it one chain: the notebook's client is typed from it. */
export const apiRoutes = (kernel: Kernel) =>
  new Hono()
    .get("/project", (c) => c.json({ path: kernel.project, name: basename(kernel.project) }))
    .route("/files", fileRoutes(kernel))
    .route("/stream", streamRoutes(kernel));

export type Api = ReturnType<typeof apiRoutes>;
