import type { Estimate } from "@lanebook/engine";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import { recordFault } from "../faults/log.ts";
import { findTemplate, listTemplates } from "../templates/catalogue.ts";
import { createPipeline, placeForPipeline, renamedFor, scratchCopy } from "../templates/copies.ts";
import { type Draft, DRAFT_BUDGET_USD, draftPipeline } from "../templates/draft.ts";
import { estimateTemplate } from "../templates/estimate.ts";
import { accepted, wordsOf } from "./errors.ts";
import type { Kernel } from "./kernel.ts";
import { leadsInside } from "./paths.ts";
import { type Complaint, complaintsOf } from "./runs/launch.ts";
import { jsonBody } from "./validation.ts";

export interface ListedTemplate {
  name: string;
  source: string;
  /** Of one of the project's own. */
  path?: string;
  estimate?: Estimate;
}

/** The kernel holds the latest draft, so that closing the tab does not lose what was paid for. */
export type Drafting = { request: string } & (
  | { state: "working"; mistakes?: number }
  | { state: "failed"; message: string }
  | ({ state: "done"; problems: Complaint[] } & Omit<Draft, "problems">)
);

export function templateRoutes(kernel: Kernel) {
  const { project, store, events } = kernel;
  let drafting: Drafting | undefined;
  let work: { stop: AbortController; done: Promise<void> } | undefined;
  const stop = (): Promise<void> | undefined => (work?.stop.abort(), work?.done);
  kernel.onClose(stop);

  function tell(next: Drafting): void {
    drafting = next;
    events.publish("draft-changed", null);
  }

  async function draft(request: string, budget: number, signal: AbortSignal): Promise<void> {
    tell({ request, state: "working" });
    const onRepair = (mistakes: number): void => tell({ request, state: "working", mistakes });
    try {
      const made = await draftPipeline(store, { project, request, budget, origin: "notebook", signal, onRepair });
      if ("source" in made) tell({ ...made, request, state: "done", problems: complaintsOf(kernel, made.problems) });
      else tell({ request, state: "failed", message: wordsOf(made) });
    } catch (error) {
      recordFault(store.home, { source: "kernel", during: "drafting a pipeline", error, project });
      tell({ request, state: "failed", message: (error as Error).message });
    }
  }

  return new Hono()
    .get("/", (c) =>
      c.json(
        listTemplates(project)
          .filter(({ path }) => path === undefined || leadsInside(project, path))
          .map((template): ListedTemplate => {
            const { name, path, pipeline } = template;
            return { name, path, source: pipeline.source, estimate: estimateTemplate(store, project, template) };
          }),
      ),
    )
    .post("/place", jsonBody(z.object({ name: z.string() })), (c) => {
      const { name, path, pipeline } = accepted(findTemplate(project, c.req.valid("json").name));
      return c.json(path === undefined ? accepted(scratchCopy(project, name, pipeline.source)) : { path });
    })
    .post("/create", jsonBody(z.object({ name: z.string(), source: z.string(), isCopy: z.boolean() })), (c) => {
      const { name, source, isCopy } = c.req.valid("json");
      const { path } = accepted(placeForPipeline(project, name));
      accepted(createPipeline(project, path, isCopy ? renamedFor(path, source) : source));
      events.publish("pipelines-changed", null);
      return c.json({ path });
    })
    .get("/draft", (c) => c.json({ drafting, usualBudget: DRAFT_BUDGET_USD }))
    .post("/draft", jsonBody(z.object({ request: z.string(), budget: z.number().check(z.positive()) })), (c) => {
      if (drafting?.state === "working") throw new HTTPException(409, { message: "A draft is being written already" });
      const { request, budget } = c.req.valid("json");
      const controller = new AbortController();
      work = { stop: controller, done: draft(request, budget, controller.signal) };
      return c.json({});
    })
    .post("/draft/stop", async (c) => c.json((await stop()) ?? {}));
}
