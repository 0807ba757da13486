import type { RunOrigin, RunStatus } from "@lanebook/engine";
import { findPipeline, findProject, openStore } from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { print, printError, printJson } from "../output/streams.ts";
import { reportSummary, runTable } from "../running/run-table.ts";

interface RunsOptions {
  status?: RunStatus;
  origin?: RunOrigin;
  search?: string;
  limit: number;
  all?: boolean;
  json?: boolean;
}

export function runs(file: string | undefined, { status, origin, search, limit, all, json }: RunsOptions): Ending {
  const found = file === undefined ? undefined : findPipeline(file, process.cwd());
  if (isRefusal(found)) return found;
  const project = all || found ? undefined : findProject(".");
  const page = openStore().listRuns({ project, path: found?.path, status, origin, search, limit });

  if (json) printJson(page.runs.map(reportSummary));
  else if (page.runs.length > 0) print(runTable(page.runs));
  else if (origin ?? search) print("No run matches.");
  else print(`No ${status ? `${status} ` : ""}runs${project ? " in this project. --all looks in every one" : ""}.`);
  if (!json && page.next !== undefined) printError(`There are older runs: raise --limit from ${limit}.`);
  return EXIT.succeeded;
}
