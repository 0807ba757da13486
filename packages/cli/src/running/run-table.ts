import { costIfAny, describeRequest, formatAge, formatDuration } from "@lanebook/engine";
import type { RunSummary } from "@lanebook/kernel";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { statusBadge, styleFor } from "../output/style.ts";

export function runTable(runs: RunSummary[]): string {
  const style = styleFor(process.stdout);
  const rows = runs.map((run) => [
    run.id,
    statusBadge(run.status, style) + (run.standIn ? ` (${run.standIn})` : ""),
    inertLine(run.name),
    formatAge(run.startedAt, Date.now()),
    formatDuration(run.durationMs),
    costIfAny(run),
    inertLine(describeRequest(run).join(" · ")),
  ]);
  return table(["RUN", "STATUS", "PIPELINE", "STARTED", "TOOK", "COST", "WITH"], rows, style.dim);
}

/** With the names that the report of one run uses. */
export function reportSummary(run: RunSummary): object {
  return {
    run: run.id,
    pipeline: run.path,
    ...run,
    costUsd: run.costIncomplete && run.costUsd === 0 ? null : run.costUsd,
  };
}
