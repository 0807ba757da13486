import { Hono } from "hono";
import * as z from "zod/mini";
import { disableTriggers, enablementsOf } from "../../triggers/records.ts";
import { enableTriggers, listTriggers } from "../../triggers/standing.ts";
import { accepted } from "../errors.ts";
import type { Kernel } from "../kernel.ts";
import { confine } from "../paths.ts";
import { jsonBody } from "../validation.ts";

const named = z.object({ file: z.string() });

export const triggerRoutes = (kernel: Kernel) => {
  const { store, project } = kernel;
  return new Hono()
    .get("/", async (c) =>
      c.json({ triggers: await listTriggers(store, project), webhookOrigin: kernel.webhookOrigin }),
    )
    .post("/enable", jsonBody(z.extend(named, { fingerprint: z.string() })), async (c) => {
      const { file, fingerprint } = c.req.valid("json");
      accepted(await enableTriggers(store, confine(project, file), fingerprint));
      return c.json({});
    })
    .post("/disable", jsonBody(named), (c) => {
      disableTriggers(store, confine(project, c.req.valid("json").file));
      return c.json({});
    })
    .post("/secret", jsonBody(named), (c) => {
      const path = confine(project, c.req.valid("json").file);
      return c.json({ secret: enablementsOf(store, project).find((enablement) => enablement.path === path)?.secret });
    });
};
