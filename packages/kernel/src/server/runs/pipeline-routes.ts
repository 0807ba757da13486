import { join } from "node:path";
import { Hono } from "hono";
import * as z from "zod/mini";
import { checkNamedFiles } from "../../checks/pipelines.ts";
import { pipelineStatus } from "../../runs/status.ts";
import type { Kernel } from "../kernel.ts";
import { confine } from "../paths.ts";
import { jsonBody } from "../validation.ts";
import { estimateShown } from "./launch.ts";
import { shownPipeline, shownRun } from "./schemas.ts";

/** What the store knows of a pipeline's runs. These only read; they are POSTs for the size of what they are asked. */
export const pipelineRoutes = (kernel: Kernel) => {
  const { project, store, runs, feed } = kernel;
  return new Hono()
    .post("/status", jsonBody(shownPipeline), async (c) => {
      const { file, source, ...given } = c.req.valid("json");
      const path = confine(project, file);
      const recent = store.listRuns({ path }).runs;
      const [parked] = store.listRuns({ path, status: "waiting", limit: 1 }).runs;
      const whole = recent.find(({ selection }) => !selection.only);
      const alive = runs
        .holdings()
        .lingering.map((run) => store.summary(run))
        .filter((run) => run?.path === path);
      const shown = [recent[0], whole, parked, ...recent.filter(({ status }) => status === "running"), ...alive];
      return c.json({
        path,
        at: Date.now(),
        runs: shown.flatMap((run) => run?.id ?? []),
        cells: await pipelineStatus(store, path, source, given),
      });
    })
    .post("/check", jsonBody(z.pick(shownPipeline, { file: true, source: true })), async (c) => {
      const { file, source } = c.req.valid("json");
      return c.json(await checkNamedFiles(confine(project, file), source));
    })
    .post("/estimate", jsonBody(shownRun), async (c) =>
      c.json({ estimate: await estimateShown(kernel, c.req.valid("json")) }),
    )
    .post("/last-runs", jsonBody(z.object({ files: z.array(z.string()) })), (c) => {
      const last = (file: string) => store.listRuns({ path: join(project, file), limit: 1 }).runs[0];
      return c.json(c.req.valid("json").files.flatMap((file) => feed.ours(last(file)) ?? []));
    });
};
