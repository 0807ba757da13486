import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Hono } from "hono";
import { inspectClaude } from "../claude/inspect.ts";
import { findClaude } from "../claude/installation.ts";
import type { Kernel } from "./kernel.ts";

/** For the status bar. Opening a document runs nothing, so Claude Code is started only when the person asks. */
export const surroundingsRoutes = ({ project, store }: Kernel) =>
  new Hono()
    .get("/", async (c) => {
      const head = await promisify(execFile)("git", ["branch", "--show-current"], { cwd: project }).catch(
        () => undefined,
      );
      return c.json({ branch: head?.stdout.trim(), hasClaude: !("problems" in findClaude(store.home)) });
    })
    .post("/claude", async (c) => c.json(await inspectClaude(store.home)));
