import { basename, join } from "node:path";
import { parsePipeline } from "@lanebook/document";
import type { RunStatus } from "@lanebook/engine";
import { listPipelines, SHARED_PIPELINES, type Store } from "@lanebook/kernel";
import { shownPath } from "../output/paths.ts";

export interface CatalogueEntry {
  name: string;
  description?: string;
  version?: string;
  path: string;
  /** What to give `lanebook run`. */
  runAs: string;
  inputs: string[];
  estimateMs?: number;
  cells: number;
  errors: number;
  lastRun?: { run: string; status: RunStatus; startedAt: number };
}

export async function catalogueOf(store: Store, project: string): Promise<CatalogueEntry[]> {
  return (await listPipelines(project)).map(({ path: relative, source, pipeline }) => {
    const { frontmatter, byId, diagnostics } = pipeline ?? parsePipeline(source);
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    const path = join(project, relative);
    const stem = basename(path).replace(/\.\w+$/, "");
    const [last] = store.listRuns({ path, limit: 1 }).runs;
    return {
      name: frontmatter.name ?? stem,
      description: frontmatter.description,
      version: frontmatter.version,
      path,
      runAs: path === join(project, SHARED_PIPELINES, `${stem}.md`) ? stem : shownPath(path),
      inputs: [...frontmatter.inputs.keys()],
      estimateMs: frontmatter.estimateMs,
      cells: byId.size,
      errors,
      lastRun: last && { run: last.id, status: last.status, startedAt: last.startedAt },
    };
  });
}
