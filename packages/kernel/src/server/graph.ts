import { basename, dirname, relative } from "node:path";
import { buildWorkflowGraph } from "@lanebook/lanes";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import { readTranscript } from "../claude/transcripts.ts";
import { findPipeline } from "../project/find.ts";
import { readDocument } from "../project/read.ts";
import { readSubagentUsage } from "../report/subagents.ts";
import { readRun } from "../runs/read.ts";
import type { Refusal } from "../runs/requests.ts";
import type { Kernel } from "./kernel.ts";
import { confine } from "./paths.ts";
import { findRun } from "./runs/launch.ts";
import { query } from "./validation.ts";

function found<Value extends object>(value: Value | Refusal): Value {
  if (!("problems" in value)) return value;
  throw new HTTPException(404, { message: value.problems.map(({ message }) => message).join("; ") });
}

export const graphRoutes = (kernel: Kernel) => {
  const { project, transcript, store } = kernel;
  return new Hono()
    .get("/called", query(z.object({ file: z.string(), src: z.string() })), (c) => {
      const { file, src } = c.req.valid("query");
      const path = confine(project, found(findPipeline(src, dirname(confine(project, file)), project)).path);
      return c.json({ file: relative(project, path), source: found(readDocument(path)).source });
    })
    .get("/subagents/:run", (c) => c.json(readSubagentUsage(readRun(store, findRun(kernel, c.req.param("run")).id))))
    .get("/transcript", (c) => {
      if (transcript === undefined) throw new HTTPException(404, { message: "This kernel was given no transcript" });
      const graph = buildWorkflowGraph({ transcript: found(readTranscript(transcript)) });
      return c.json({ name: basename(transcript), graph });
    });
};
