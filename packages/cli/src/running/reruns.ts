import { isWork, formatCount, type RunState } from "@lanebook/engine";
import type { PreparedRun } from "@lanebook/kernel";
import { inertLine } from "../output/inert.ts";

const MOST_NAMED = 20;

/** Names what a resume will do for a second time, and why, before it does. */
export function describeReruns(prepared: PreparedRun, before: RunState): string[] {
  const cells = prepared.plan().cells.filter(isWork);
  const again = cells.filter(({ key, action }) => {
    const earlier = before.instances.get(key);
    return (action === "run" || action === "maybe") && earlier?.attempts.length && earlier.status !== "waiting";
  });
  const kept = cells.filter(({ action }) => action === "keep").length;
  const named = again.slice(0, MOST_NAMED).map(({ key, action, reason, stale }) => {
    const why = stale ?? reason;
    return inertLine(`${action === "run" ? "Runs" : "May run"} again: ${key}${why ? ` (${why})` : ""}`);
  });
  return [
    ...(kept > 0 ? [`Keeps ${formatCount(kept, "finished cell")}`] : []),
    ...named,
    ...(again.length > MOST_NAMED ? [`… and ${again.length - MOST_NAMED} more`] : []),
  ];
}
