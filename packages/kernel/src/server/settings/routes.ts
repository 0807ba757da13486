import { Hono } from "hono";
import * as z from "zod/mini";
import { findClaude } from "../../claude/installation.ts";
import { issueTracker } from "../../faults/tracker.ts";
import { chooseSetting, SETTING_NAMES } from "../../project/choosing.ts";
import { readSettings, settingsFile } from "../../project/settings.ts";
import { accepted } from "../errors.ts";
import type { Kernel } from "../kernel.ts";
import { jsonBody } from "../validation.ts";
import { applyRetention } from "./retention.ts";

export const settingsRoutes = ({ store, project, events }: Kernel) =>
  new Hono()
    .get("/", async (c) => {
      const { settings } = accepted(readSettings(store.home));
      const found = findClaude(store.home);
      return c.json({
        settings,
        file: settingsFile(store.home),
        executable: "executable" in found ? found.executable : undefined,
        claudeFromEnvironment: process.env.LANEBOOK_CLAUDE || undefined,
        usualTracker: issueTracker({}),
        runsPastRetention: await applyRetention(store, { dryRun: true }),
      });
    })
    .post("/", jsonBody(z.object({ name: z.enum(SETTING_NAMES), text: z.string() })), async (c) => {
      const { name, text } = c.req.valid("json");
      const chosen = accepted(await chooseSetting(store.home, name, text, project));
      events.publish("settings-changed", null);
      return c.json(chosen);
    })
    .post("/prune", async (c) => c.json({ removed: await applyRetention(store) }));
