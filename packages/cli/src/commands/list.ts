import { basename } from "node:path";
import { formatAge, formatCount } from "@lanebook/engine";
import { findProject, openStore } from "@lanebook/kernel";
import { type Ending, EXIT } from "../command.ts";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { print, printJson } from "../output/streams.ts";
import { statusBadge, styleFor } from "../output/style.ts";
import { catalogueOf } from "../running/catalogue.ts";

export async function list({ json }: { json?: boolean }): Promise<Ending> {
  const project = findProject(".");
  const pipelines = await catalogueOf(openStore(), project);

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
