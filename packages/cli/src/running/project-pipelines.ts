import { join } from "node:path";
import { parsePipeline, type Pipeline } from "@lanebook/document";
import { listPipelines } from "@lanebook/kernel";

export interface ProjectPipeline {
  path: string;
  pipeline: Pipeline;
  errors: number;
}

/** A manual that only shows cells inside code fences is not among them. */
export async function projectPipelines(project: string): Promise<ProjectPipeline[]> {
  return (await listPipelines(project)).flatMap(({ path, source }) => {
    const pipeline = parsePipeline(source);
    const errors = pipeline.diagnostics.filter(({ severity, code }) => severity === "error" && code !== "no-cells");
    const isPipeline = pipeline.byId.size > 0 || errors.length > 0;
    return isPipeline ? { path: join(project, path), pipeline, errors: errors.length } : [];
  });
}
