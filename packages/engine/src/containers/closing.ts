import { type Key, type Output, REFERENCE_LIMIT_BYTES, type Result } from "../run/result.ts";
import { STALE_MARK } from "../scheduler/basis.ts";
import { blockedBy } from "../scheduler/edges.ts";
import { activate, close, emitEnding, emitStart } from "../scheduler/ending.ts";
import { type Ending, failedHard, type Instance, isContainer, resultOf } from "../scheduler/instance.ts";
import { mergeLegacies } from "../scheduler/legacy.ts";
import { clearTimer, emit, nextStamp, type Schedule } from "../scheduler/schedule.ts";
import { composeOutput, gathersOutputs, speakerOf } from "../values/outputs.ts";
import { isGap } from "../values/value.ts";
import { announceRetry, mayRetry } from "../work/attempts.ts";
import { NOT_SELECTED } from "../work/reuse.ts";
import { undoneBy } from "../work/undone.ts";
import { startAttempt } from "./opening.ts";

/** How a container ends, by how its children did. */
export function endingOf({ children, verdict, cell }: Instance): Ending {
  if (verdict) return verdict;
  const failed = children.filter(failedHard);
  const [first] = failed;
  if (first) {
    const inner = first.ending?.reason;
    const told = inner?.code === "failed" ? inner.message : `${first.key} failed${inner ? `: ${inner.message}` : ""}`;
    const message = cell.kind === "each" ? `${failed.length} of ${children.length} items failed; ${told}` : told;
    return {
      status: "failed",
      reason: { code: "failed", message, by: inner?.code === "failed" ? inner.by : first.key },
    };
  }
  const cancelled = children.find(({ ending }) => ending?.status === "cancelled")?.ending;
  if (cancelled) return { status: "cancelled", reason: cancelled.reason };
  const fault = children.find(({ ending }) => ending?.status === "blocked" || ending?.status === "interrupted")?.ending
    ?.fault;
  return fault === undefined ? { status: "succeeded" } : blockedBy(fault);
}

/** Opens more children if the container has any, and closes it once all have ended. */
export function advance(schedule: Schedule, container: Instance): void {
  if (container.phase !== "open" || container.proceed?.() || container.open > 0) return;
  clearTimer(schedule, container);
  const ending = endingOf(container);
  if (!container.parent) return close(schedule, container, ending);
  if (
    ending.status === "failed" &&
    ending.reason &&
    ending.reason.code !== "over-budget" &&
    container.active &&
    mayRetry(container)
  ) {
    return announceRetry(schedule, container, ending.reason, undefined, () => retry(schedule, container));
  }
  container.unknown ||= container.children.some(({ unknown }) => unknown);
  container.stale = staleness(container);
  if (ending.status !== "succeeded" && ending.status !== "failed") {
    emitEnding(schedule, container, ending);
    return close(schedule, container, ending);
  }

  const within = mergeLegacies([container.inherited, ...container.children.map(({ passes }) => passes)]);
  const marks = Object.entries(within.marks).toSorted(([a], [b]) => (a < b ? -1 : 1));
  const stamp = schedule.world.digest(JSON.stringify(marks)) + (container.stale === undefined ? "" : STALE_MARK);
  close(schedule, container, conclude(schedule, container, ending, stamp));
  // One in which nothing ran leaves no mark, as a skipped cell leaves none.
  if (container.children.every(({ passes, inherited }) => passes.marks === inherited.marks)) return;
  const { kind } = container.info;
  const sealed = kind === "parallel" || kind === "each" || kind === "pipeline";
  container.passes = {
    exports: sealed ? container.inherited.exports : within.exports,
    marks: container.options.manual ? container.inherited.marks : { [container.key]: stamp },
    // What an item started, its worktree above all, is no concern of the cells after the `each`.
    services: kind === "item" ? container.inherited.services : within.services,
  };
}

function staleness({ children }: Instance): string | undefined {
  // A whole run would not use the old result of a manual cell or of a handler that was not needed.
  const child = children.find((inner) => inner.stale !== undefined && resultOf(inner) && !inner.options.manual);
  return child && (isContainer(child.cell) ? child.stale : `${child.cell.id} is stale: ${child.stale}`);
}

/** Whether a partial run left out a cell in it that no run has finished. */
function isIncomplete({ children }: Instance): boolean {
  return children.some((child) => {
    if (child.cell.handler || child.options.manual) return false;
    const result = resultOf(child);
    if (!child.selected)
      return result ? result.status === "failed" && !result.allowed : child.ending?.reason?.code === NOT_SELECTED.code;
    return child.ending?.status === "succeeded" && !result;
  });
}

function conclude(schedule: Schedule, container: Instance, ending: Ending, stamp: string): Ending {
  const { key, selected, active } = container;
  const kept = schedule.results.get(key);
  const latest = schedule.setup.elsewhere?.get(key);
  if (!selected) {
    container.origin = "borrowed";
    if (latest) emit(schedule, container, { type: "cell-borrowed", key, reason: NOT_SELECTED, result: latest });
    else emitEnding(schedule, container, { status: "skipped", reason: NOT_SELECTED });
    return { status: "skipped", reason: NOT_SELECTED, result: latest };
  }
  if (!active && kept?.stamp === stamp && kept.status === ending.status) {
    container.origin = "kept";
    emit(schedule, container, { type: "cell-kept", key });
    return { ...ending, result: kept };
  }
  if (
    !active &&
    latest?.stamp === stamp &&
    latest.status === ending.status &&
    schedule.setup.settings.selection.stale
  ) {
    container.origin = "borrowed";
    emit(schedule, container, {
      type: "cell-borrowed",
      key,
      reason: { code: "up-to-date", message: "up to date" },
      result: latest,
    });
    return { ...ending, result: latest };
  }
  activate(schedule, container);
  const status = ending.status === "failed" ? "failed" : "succeeded";
  const culprit = container.children.find(failedHard) ?? speakerOf(container);
  const result: Result = {
    status,
    reason: ending.reason,
    stamp,
    basis: { definition: "" },
    output: outputOf(schedule, container),
    undid: undoneBy(container),
    exitCode: status === "failed" && culprit ? resultOf(culprit)?.exitCode : undefined,
    allowed:
      (status === "failed" && container.options["allow-failure"] && ending.reason?.code !== "over-budget") || undefined,
  };
  const concluded = status === "succeeded" && isIncomplete(container) ? ending : { ...ending, result };
  if (concluded.result) schedule.results.set(key, result);
  emitEnding(schedule, container, concluded);
  return concluded;
}

function outputOf(schedule: Schedule, container: Instance): Output | undefined {
  if (container.unknown) return undefined;
  if (!gathersOutputs(container)) {
    const speaker = speakerOf(container);
    return speaker && resultOf(speaker)?.output;
  }
  const text = composeOutput(schedule, container, false);
  if (isGap(text)) return { text: "", bytes: REFERENCE_LIMIT_BYTES + 1 };
  const masked = container.children.some((child) => resultOf(child)?.output?.masked) || undefined;
  return { ...schedule.world.storeOutput(nextStamp(schedule), text), json: true, masked };
}

/** Cells in order start again from the first. Of cells or items at once, only those that failed do. */
function retry(schedule: Schedule, container: Instance): void {
  const reasons = new Map<Key, string>();
  const discard = (instance: Instance, all: boolean): void => {
    if (!all && instance.ending?.status === "succeeded") return;
    if (schedule.results.delete(instance.key)) reasons.set(instance.key, `${container.key} tries again`);
    for (const child of [...instance.children, ...instance.replaced]) discard(child, all || !gathersOutputs(instance));
  };
  for (const child of [...container.children, ...container.replaced]) discard(child, !gathersOutputs(container));
  emit(schedule, container, { type: "results-discarded", reasons: Object.fromEntries(reasons) });
  Object.assign(container, { children: [], replaced: [], halt: undefined, verdict: undefined, proceed: undefined });
  emitStart(schedule, container);
  startAttempt(schedule, container, true);
}
