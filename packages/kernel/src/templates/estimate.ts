import { join } from "node:path";
import { type Estimate, estimateRun, planRun } from "@lanebook/engine";
import { memoriesOf } from "../runs/memories.ts";
import { PipelineFiles, worldOf } from "../runs/world.ts";
import type { Store } from "../store/store.ts";
import type { Template } from "./catalogue.ts";
import { scratchPath } from "./copies.ts";

/** From the template's earlier runs in this project, before any input is known. Nothing for one with errors. */
export function estimateTemplate(store: Store, project: string, template: Template): Estimate | undefined {
  const { name, pipeline } = template;
  const { frontmatter, diagnostics, source } = pipeline;
  if (diagnostics.some(({ severity }) => severity === "error")) return undefined;
  const path = join(project, template.path ?? scratchPath(project, name, source));
  const inputs = Object.fromEntries(
    [...frontmatter.inputs].map(([input, declared]) => [input, declared.default ?? ""]),
  );
  const plan = planRun(
    {
      sitting: "estimate/1",
      file: { path, pipeline },
      values: { ...Object.fromEntries(frontmatter.variables), ...inputs },
      settings: { inputs, variables: {}, selection: {}, origin: "cli" },
      memories: memoriesOf(store, path),
      canAsk: true,
    },
    worldOf(store.home, new PipelineFiles(project, { [path]: source })),
  );
  const { concurrency, estimateMs: declaredMs } = frontmatter;
  return estimateRun(plan, store.samples(path), { concurrency, declaredMs });
}
