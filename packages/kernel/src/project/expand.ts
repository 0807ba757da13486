import { LIMITS, type Pipeline } from "@lanebook/document";
import type { PipelineFile } from "@lanebook/engine";
import type { Refusal } from "../runs/requests.ts";
import { PipelineFiles } from "../runs/world.ts";
import { findProject } from "./root.ts";

/** A pipeline, and each sub-pipeline that can be found without running it, by the address of the cell that calls it. */
export function readWithSubPipelines(path: string): { pipeline: Pipeline; expanded: Map<string, Pipeline> } | Refusal {
  const files = new PipelineFiles(findProject(path));
  const top = files.at(path);
  if ("problems" in top) return top;
  const expanded = new Map<string, Pipeline>();
  let cells = 0;
  const visit = (file: PipelineFile, prefix: string, callers: string[]): void => {
    cells += file.pipeline.byId.size;
    for (const { id, options } of file.pipeline.byId.values()) {
      const called =
        options.src === undefined || cells > LIMITS.cells ? undefined : files.called(file.path, options.src);
      if (!called || "problems" in called || callers.includes(called.path)) continue;
      expanded.set(prefix + id, called.pipeline);
      visit(called, `${prefix}${id}/`, [...callers, called.path]);
    }
  };
  visit(top, "", [path]);
  return { pipeline: top.pipeline, expanded };
}
