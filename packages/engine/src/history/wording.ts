import type { RunSettings } from "../run/events.ts";
import type { CellReport } from "../run/report.ts";
import { formatCost, formatDuration } from "../wording/amounts.ts";

/** What was asked of a run, beside its pipeline. */
export function describeRequest({ selection, inputs }: Pick<RunSettings, "selection" | "inputs">): string[] {
  const { only, from, to, stale } = selection;
  const parts = [only && `only ${only.join(", ")}`, from && `from ${from}`, to && `to ${to}`, stale && "stale cells"];
  return [...parts, ...Object.entries(inputs).map((input) => input.join("="))].flatMap((part) => part || []);
}

/** Nothing, for work that has cost nothing and could not have. */
export function costIfAny({ costUsd, costIncomplete }: { costUsd: number | null; costIncomplete?: boolean }): string {
  return costUsd === 0 && !costIncomplete ? "" : formatCost(costUsd, costIncomplete);
}

/** Nothing, for a cell that never started, and for an approval, whose clock stops while its run is parked. */
export function timeIfAny({
  kind,
  attempts,
  durationMs,
}: Pick<CellReport, "kind" | "attempts" | "durationMs">): string {
  return attempts > 0 && kind !== "approval" ? formatDuration(durationMs) : "";
}
