import { basename } from "node:path";
import { Hono } from "hono";
import { faultRoutes } from "./faults.ts";
import { agentRoutes } from "./agents/routes.ts";
import { fileRoutes } from "./files/routes.ts";
import { graphRoutes } from "./graph.ts";
import { historyRoutes } from "./history.ts";
import type { Kernel } from "./kernel.ts";
import { logRoutes } from "./logs/routes.ts";
import { projectRoutes } from "./projects/routes.ts";
import { pipelineRoutes } from "./runs/pipeline-routes.ts";
import { runRoutes } from "./runs/routes.ts";
import { settingsRoutes } from "./settings/routes.ts";
import { streamRoutes } from "./stream/routes.ts";
import { surroundingsRoutes } from "./surroundings.ts";
import { templateRoutes } from "./templates.ts";
import { triggerRoutes } from "./triggers/routes.ts";

/** Everything under `/api`, a line for each feature. Keep it one chain: the notebook's client is typed from it. */
export const apiRoutes = (kernel: Kernel) =>
  new Hono()
    .get("/project", (c) => c.json({ path: kernel.project, name: basename(kernel.project) }))
    .route("/projects", projectRoutes(kernel))
    .route("/settings", settingsRoutes(kernel))
    .route("/faults", faultRoutes(kernel))
    .route("/files", fileRoutes(kernel))
    .route("/pipeline", pipelineRoutes(kernel))
    .route("/runs", runRoutes(kernel))
    .route("/history", historyRoutes(kernel))
    .route("/graph", graphRoutes(kernel))
    .route("/logs", logRoutes(kernel))
    .route("/surroundings", surroundingsRoutes(kernel))
    .route("/triggers", triggerRoutes(kernel))
    .route("/agents", agentRoutes(kernel))
    .route("/templates", templateRoutes(kernel))
    .route("/stream", streamRoutes(kernel));

export type Api = ReturnType<typeof apiRoutes>;
