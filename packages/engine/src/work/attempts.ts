import type { Reason, Result, Stamp } from "../run/result.ts";
import { emitEnding, emitStart, failUnstarted, settle } from "../scheduler/ending.ts";
import { haltOver, haltOverBudget, stopAttempt } from "../scheduler/halts.ts";
import { type Instance, resultOf } from "../scheduler/instance.ts";
import type { Finished } from "../scheduler/protocol.ts";
import { clearTimer, emit, nextStamp, type Schedule, setTimer } from "../scheduler/schedule.ts";
import { enqueue, leaveSlot, takeSlot } from "../scheduler/slots.ts";
import { isGap } from "../values/value.ts";
import { formatCost, formatDuration } from "../wording/amounts.ts";
import { abandon, finishRestoring } from "./restoring.ts";
import { standIn } from "./stand-ins.ts";
import { buildTask } from "./tasks.ts";
import { answeredOverBudget } from "./whole-answers.ts";

export function timedOut(ms: number): Reason {
  return { code: "timed-out", message: `timed out after ${formatDuration(ms)}` };
}

function conclude(schedule: Schedule, instance: Instance, made: Omit<Result, "basis">): void {
  if (instance.restoring) finishRestoring(schedule, instance, made);
  else settle(schedule, instance, made);
}

/** Starts an attempt of a cell for which there is a slot. */
export function launch(schedule: Schedule, instance: Instance): void {
  const { cell, options, budgets } = instance;
  const made = standIn(schedule, instance);
  if (made || schedule.setup.rehearsal) {
    instance.unknown = !made;
    emitStart(schedule, instance);
    return conclude(
      schedule,
      instance,
      withinRounds(instance, made ?? { status: "succeeded", stamp: nextStamp(schedule) }),
    );
  }
  if (cell.kind === "ai") {
    for (const budget of budgets) if (budget.spent >= budget.limit) haltOverBudget(schedule, budget);
    if (instance.phase !== "queued") return;
  }
  const stamp = nextStamp(schedule);
  const task = buildTask(schedule, instance, stamp);
  if (isGap(task)) {
    if (instance.restoring)
      return finishRestoring(schedule, instance, { status: "failed", reason: task.reason, stamp });
    return failUnstarted(schedule, instance, task.reason);
  }
  instance.phase = "running";
  instance.attempt = { stamp, spentUsd: 0 };
  takeSlot(instance);
  schedule.attempts.set(stamp, instance);
  emitStart(schedule, instance, stamp);
  schedule.commands.push({ type: "run", task });
  const { timeout } = options;
  if (timeout !== undefined) {
    instance.attempt.timer = setTimer(schedule, timeout, "timeout", () =>
      stopAttempt(schedule, instance, "failed", timedOut(timeout), false),
    );
  }
}

export function spend(schedule: Schedule, stamp: Stamp, usd: number): void {
  const instance = schedule.attempts.get(stamp);
  if (!instance?.attempt) return;
  const more = usd - instance.attempt.spentUsd;
  instance.attempt.spentUsd = usd;
  instance.spentUsd += more;
  for (const budget of instance.budgets) budget.spent += more;
  for (const budget of instance.budgets) if (budget.spent > budget.limit) haltOverBudget(schedule, budget);
  const { budget } = instance.options;
  if (budget !== undefined && instance.spentUsd > budget) {
    const message = `its budget is used up: ${formatCost(instance.spentUsd)} of ${formatCost(budget)}`;
    stopAttempt(schedule, instance, "failed", { code: "over-cell-budget", message }, true);
  }
}

export function finish(schedule: Schedule, stamp: Stamp, finished: Finished): void {
  const instance = schedule.attempts.get(stamp);
  if (!instance?.attempt) return;
  const { stop } = instance.attempt;
  clearTimer(schedule, instance.attempt);
  schedule.attempts.delete(stamp);
  instance.attempt = undefined;
  leaveSlot(schedule, instance);

  // Work that got done while it was being stopped is done, unless it broke the budget that the cell itself sets.
  const succeeded = finished.status === "succeeded" && stop?.reason.code !== "over-cell-budget";
  if (!succeeded && stop?.status === "cancelled")
    return abandon(schedule, instance, { status: "cancelled", reason: stop.reason });
  let reason = succeeded ? finished.reason : (stop?.reason ?? reasonOf(schedule, instance, finished));
  if (stop && !succeeded && finished.status === "succeeded") reason = answeredOverBudget(stop.reason);
  if (finished.status === "parked" && !stop && reason) {
    instance.phase = "parked";
    instance.because = reason.message;
    return emit(schedule, instance, { type: "cell-parked", key: instance.key, reason });
  }
  if (!succeeded && reason && !stop?.final && !finished.final && mayRetry(instance))
    return retry(schedule, instance, reason, finished.exitCode);
  if (finished.status === "interrupted") {
    schedule.lateFailure ??= {
      code: "failed",
      message: `${instance.key} was interrupted: ${reason?.message}`,
      by: instance.key,
    };
    return abandon(schedule, instance, { status: "interrupted", reason, fault: instance.key });
  }

  const { exitCode, output, exports, verdict, note, session, cached, memory } = finished;
  instance.memory = memory;
  if (instance.step === "open") instance.foundIntact = note === "reused";
  else if (instance.step && note) emit(schedule, instance, { type: "notice", key: instance.key, message: note });
  if (instance.options.background && succeeded) schedule.services.set(stamp, instance);
  const made: Omit<Result, "basis"> = {
    status: succeeded ? "succeeded" : "failed",
    reason,
    stamp: cached?.stamp ?? stamp,
    log: stamp,
    exitCode,
    output,
    exports,
    verdict,
    note: instance.step ? undefined : note,
    session,
    cached: cached && { savedUsd: cached.savedUsd },
  };
  if (memory) schedule.memories.set(instance.restoring?.result.stamp ?? instance.keepsStamp ?? made.stamp, memory);
  conclude(schedule, instance, withinRounds(instance, made));
}

/** The CLI's own cap is the tightest of the budgets, so its refusal may mean the cell's or one further out. */
function reasonOf(schedule: Schedule, instance: Instance, { reason }: Finished): Reason {
  if (reason?.code !== "over-budget") return reason ?? { code: "stopped", message: "was stopped" };
  const spent = instance.budgets.find((budget) => budget.spent >= budget.limit);
  if (!spent) return { ...reason, code: "over-cell-budget" };
  haltOverBudget(schedule, spent);
  return reason;
}

/** A critic that still wants a revision after its last review fails. */
export function withinRounds(critic: Instance, made: Omit<Result, "basis">): Omit<Result, "basis"> {
  const rounds = critic.options.rounds ?? 3;
  if (made.verdict !== "revise" || made.status !== "succeeded" || critic.review < rounds) return made;
  const message = `${critic.options.critiques} was not accepted in ${rounds} ${rounds === 1 ? "review" : "reviews"}${made.note ? `: ${made.note}` : ""}`;
  return { ...made, status: "failed", reason: { code: "not-accepted", message } };
}

export function mayRetry(instance: Instance): boolean {
  const { options, attempts, spentUsd } = instance;
  return attempts <= (options.retry ?? 0) && spentUsd < (options.budget ?? Infinity) && !haltOver(instance);
}

export function announceRetry(
  schedule: Schedule,
  instance: Instance,
  reason: Reason,
  exitCode: number | undefined,
  again: () => void,
): void {
  const retryInMs = instance.options["retry-delay"] ?? 0;
  emit(schedule, instance, { type: "attempt-failed", key: instance.key, reason, exitCode, retryInMs });
  instance.because = undefined;
  instance.phase = "delayed";
  if (retryInMs === 0) again();
  else instance.timer = setTimer(schedule, retryInMs, "delay", again);
}

function retry(schedule: Schedule, instance: Instance, reason: Reason, exitCode?: number): void {
  announceRetry(schedule, instance, reason, exitCode, () => enqueue(schedule, instance));
}

/** A background cell that dies with an error was not done after all. One that a later cell ends by a signal was. */
export function exitLater(schedule: Schedule, stamp: Stamp, exitCode: number): void {
  const instance = schedule.services.get(stamp);
  const before = instance && resultOf(instance);
  if (!instance || !before || exitCode === 0 || exitCode > 128) return;
  const reason = { code: "exited", message: `exited with ${exitCode} in the background` };
  const allowed = instance.options["allow-failure"];
  const ending = {
    status: "failed",
    reason,
    result: { ...before, status: "failed", reason, exitCode, allowed },
  } as const;
  emitEnding(schedule, instance, ending);
  if (!allowed)
    schedule.lateFailure ??= { code: "failed", message: `${instance.key} ${reason.message}`, by: instance.key };
}
