import { formatAge, formatDuration } from "@lanebook/engine";
import type { RunSummary } from "@lanebook/kernel";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { statusBadge, styleFor } from "../output/style.ts";
import { costOf } from "../watching/remarks.ts";

/** What was asked of a run, beside its pipeline. */
export function describeRequest({ selection, inputs }: Pick<RunSummary, "selection" | "inputs">): string[] {
  const { only, from, to, stale } = selection;
  const parts = [only && `only ${only.join(", ")}`, from && `from ${from}`, to && `to ${to}`, stale && "stale cells"];
  return [...parts, ...Object.entries(inputs).map((input) => input.join("="))].flatMap((part) =>
    part ? inertLine(part) : [],
  );
}

export function runTable(runs: RunSummary[]): string {
  const style = styleFor(process.stdout);
  const rows = runs.map((run) => [
    run.id,
    statusBadge(run.status, style) + (run.standIn ? ` (${run.standIn})` : ""),
    inertLine(run.name),
    formatAge(run.startedAt, Date.now()),
    formatDuration(run.durationMs),
    costOf(run),
    describeRequest(run).join(" · "),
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
