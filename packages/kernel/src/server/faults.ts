import { Hono } from "hono";
import * as z from "zod/mini";
import { clearFaults, faultLog, readFaults, recordFault } from "../faults/log.ts";
import { issueTracker } from "../faults/tracker.ts";
import { readSettings } from "../project/settings.ts";
import type { Kernel } from "./kernel.ts";
import { jsonBody } from "./validation.ts";

const text = z.string().check(z.maxLength(100_000));

export const faultRoutes = ({ store: { home }, project, events }: Kernel) =>
  new Hono()
    .get("/", (c) => {
      const read = readSettings(home);
      const tracker = "settings" in read ? issueTracker(read.settings) : undefined;
      return c.json({ faults: readFaults(home), file: faultLog(home), tracker });
    })
    .post("/", jsonBody(z.object({ during: text, detail: text })), (c) => {
      const { during, detail } = c.req.valid("json");
      const recorded = recordFault(home, { source: "browser", during, error: detail, project });
      events.publish("faults-changed", null);
      return c.json({ recorded });
    })
    .post("/clear", (c) => {
      clearFaults(home);
      events.publish("faults-changed", null);
      return c.json({});
    });
