import {
  isWork,
  attemptCount,
  costIfAny,
  describeRequest,
  formatAge,
  formatCount,
  formatDuration,
  instanceDurationMs,
  type InstanceState,
  type Key,
  orderedInstances,
  type RunState,
  shownResult,
} from "@lanebook/engine";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { table, truncate } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { shownPath } from "../output/paths.ts";
import { print } from "../output/streams.ts";
import { statusBadge, type Style, styleFor } from "../output/style.ts";
import { printReport } from "../running/host.ts";
import { openRun } from "../running/lookup.ts";
import { nextSteps, verdict } from "../running/summary.ts";
import { marksOf } from "../watching/remarks.ts";

export function show(given: string, { json }: { json?: boolean }): Ending {
  const opened = openRun(given);
  if (isRefusal(opened)) return opened;
  if (json) printReport(opened.store, opened.run);
  else print(describeRun(opened.run, styleFor(process.stdout)));
  return EXIT.succeeded;
}

function describeRun(run: RunState, style: Style): string {
  const now = run.status === "running" ? Date.now() : run.updatedAt;
  const started = `started ${formatAge(run.sittings[0]?.startedAt ?? now, Date.now())}`;
  const request = describeRequest(run.settings).map((part) => truncate(inertLine(part), 60));
  const depths = new Map<Key | undefined, number>();
  const rows = orderedInstances(run).flatMap((instance) => {
    const depth = depths.get(instance.parent) ?? 0;
    // The keys of their cells already name the item or the round.
    const isScope = instance.kind === "item" || instance.kind === "round";
    depths.set(instance.key, isScope ? depth : depth + 1);
    if (isScope && (instance.status === "succeeded" || instance.reason?.by)) return [];
    const time = instance.attempts.length > 0 ? formatDuration(instanceDurationMs(instance, now)) : "";
    const name = "  ".repeat(depth) + inertLine(instance.key);
    return [[name, statusBadge(instance.status, style), time, costIfAny(instance), detailsOf(instance, style)]];
  });
  return [
    `${style.bold(inertLine(run.name))}  ${style.dim([shownPath(run.path), started, ...request].join(" · "))}`,
    "",
    table(["CELL", "STATUS", "TOOK", "COST", "DETAILS"], rows, style.dim),
    ...run.notices.map(({ key, message }) => style.yellow(inertLine(`note: ${key ? `${key}: ` : ""}${message}`))),
    "",
    verdict(run, style),
    ...nextSteps(run, style),
  ].join("\n");
}

function detailsOf(instance: InstanceState, style: Style): string {
  const { attempts, reason, items, replacedBy } = instance;
  const result = shownResult(instance);
  const details = [
    reason?.message,
    ...marksOf(instance),
    isWork(instance) && attemptCount(instance) > 1 && formatCount(attemptCount(instance), "attempt"),
    items && items.taken < items.listed && `a sample: ${items.taken} of ${formatCount(items.listed, "item")}`,
    replacedBy && `revised as ${replacedBy}`,
    result?.note && `note: ${result.note}`,
    ...(attempts.at(-1)?.warnings ?? []),
  ].filter(Boolean);
  if (details.length > 0 || !isWork(instance)) return inertLine(details.join(" · "));
  return style.dim(truncate(inertLine(result?.output?.text.slice(0, 200) ?? ""), 60));
}
