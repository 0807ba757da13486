import { relative } from "node:path";
import { slug } from "@lanebook/document";
import { RUN_ORIGINS, RUN_STATUSES } from "@lanebook/engine";
import { Hono } from "hono";
import * as z from "zod/mini";
import { readRun } from "../runs/read.ts";
import { startOfLastDays } from "../store/spend-report.ts";
import type { Kernel } from "./kernel.ts";
import { confine } from "./paths.ts";
import { findRun } from "./runs/launch.ts";
import { count } from "./runs/schemas.ts";
import { query } from "./validation.ts";

const TOP = 10;

const upTo = (most: number) => z.optional(z.pipe(count, z.number().check(z.minimum(1), z.maximum(most))));

const runFilter = z.object({
  file: z.optional(z.string()),
  status: z.optional(z.enum(RUN_STATUSES)),
  origin: z.optional(z.enum(RUN_ORIGINS)),
  search: z.optional(z.string()),
  limit: upTo(200),
  before: z.optional(count),
});

export const historyRoutes = (kernel: Kernel) => {
  const { project, store, feed } = kernel;
  const withFile = <Row extends { path: string }>(row: Row) => ({ ...row, file: relative(project, row.path) });
  return new Hono()
    .get("/runs", query(runFilter), (c) => {
      const { file, ...filter } = c.req.valid("query");
      const where = file === undefined ? { project } : { path: confine(project, file) };
      const { runs, next } = store.listRuns({ ...where, ...filter });
      return c.json({ runs: runs.flatMap((run) => feed.ours(run) ?? []), next });
    })
    .get("/runs/:run", (c) => c.json(findRun(kernel, c.req.param("run"))))
    .get("/runs/:run/report", query(z.object({ format: z.enum(["html", "markdown"]) })), async (c) => {
      const { id, name } = findRun(kernel, c.req.param("run"));
      const { format } = c.req.valid("query");
      const { writeReport } = await import("../report/index.ts");
      const fileName = `${slug(name) || "run"}-${id}.${format === "html" ? "html" : "md"}`;
      return c.body(writeReport(store.home, readRun(store, id), format), 200, {
        "content-type": `text/${format}; charset=utf-8`,
        "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(fileName)}`,
      });
    })
    .get("/spend", query(z.object({ days: upTo(36_500) })), (c) => {
      const spend = store.spend({ project, since: startOfLastDays(c.req.valid("query").days), top: TOP });
      return c.json({ ...spend, pipelines: spend.pipelines.map(withFile), cells: spend.cells.map(withFile) });
    });
};
