import { basename, join } from "node:path";
import { parsePipeline } from "@lanebook/document";
import { formatAge, formatCount } from "@lanebook/engine";
import { findProject, listPipelines, openStore, SHARED_PIPELINES } from "@lanebook/kernel";
import { type Ending, EXIT } from "../command.ts";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { shownPath } from "../output/paths.ts";
import { print, printJson } from "../output/streams.ts";
import { statusBadge, styleFor } from "../output/style.ts";

export async function list({ json }: { json?: boolean }): Promise<Ending> {
  const project = findProject(".");
  const store = openStore();
  const pipelines = (await listPipelines(project)).map(({ path: relative, source }) => {
    const { frontmatter, byId, diagnostics } = parsePipeline(source);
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

  const style = styleFor(process.stdout);
  const rows = pipelines.map(({ runAs, name, version, cells, errors, lastRun, description }) => [
    inertLine(runAs),
    inertLine(basename(runAs).replace(/\.md$/, "") === name ? "" : name),
    inertLine(version ?? ""),
    errors > 0 ? style.red(formatCount(errors, "error")) : String(cells),
    lastRun ? `${statusBadge(lastRun.status, style)} ${style.dim(formatAge(lastRun.startedAt, Date.now()))}` : "",
    inertLine(description ?? ""),
  ]);
  if (json) printJson(pipelines);
  else if (rows.length === 0) print(`No pipelines in ${inertLine(project)}. Any markdown file with a cell is one.`);
  else print(table(["PIPELINE", "NAME", "VERSION", "CELLS", "LAST RUN", "DESCRIPTION"], rows, style.dim));
  return EXIT.succeeded;
}
