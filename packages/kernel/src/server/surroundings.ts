import { Hono } from "hono";
import { inspectClaude } from "../claude/inspect.ts";
import { findClaude } from "../claude/installation.ts";
import { currentBranch } from "../project/branch.ts";
import type { Kernel } from "./kernel.ts";

/** For the status bar. Opening a document runs nothing, so Claude Code is started only when the person asks. */
export const surroundingsRoutes = ({ project, store }: Kernel) =>
  new Hono()
    .get("/", (c) => c.json({ branch: currentBranch(project), hasClaude: !("problems" in findClaude(store.home)) }))
    .post("/claude", async (c) => c.json(await inspectClaude(store.home)));
