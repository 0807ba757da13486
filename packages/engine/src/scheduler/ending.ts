import type { Reason, Result } from "../run/result.ts";
import { undoneBy } from "../work/undone.ts";
import { basisOf } from "./basis.ts";
import { type Ending, type Instance, isFailureHandler } from "./instance.ts";
import { handledBy } from "./edges.ts";
import { legacyAfter } from "./legacy.ts";
import { clearTimer, emit, nextStamp, type Schedule } from "./schedule.ts";
import { leaveSlot } from "./slots.ts";

/** Ends an instance without a word. What waits for it hears when its job comes up. */
export function close(schedule: Schedule, instance: Instance, ending: Ending, mark?: string): void {
  instance.phase = "ended";
  instance.ending = ending;
  instance.passes = mark === undefined ? instance.inherited : legacyAfter(instance, mark);
  standDown(schedule, instance);
  schedule.agenda.push({ do: "announce", instance });
}

export function standDown(schedule: Schedule, instance: Instance): void {
  clearTimer(schedule, instance);
  leaveSlot(schedule, instance);
  schedule.working.delete(instance);
}

export function emitEnding(schedule: Schedule, instance: Instance, { status, reason, result }: Ending): void {
  emit(schedule, instance, { type: "cell-ended", key: instance.key, status, reason, result });
}

/** Ends an instance that has no result: it was skipped, blocked or cancelled. */
export function pass(schedule: Schedule, instance: Instance, ending: Ending): void {
  emitEnding(schedule, instance, ending);
  close(schedule, instance, ending);
}

export function markOf({ cell }: Instance, result: Result): string {
  return cell.kind === "approval" ? `${result.verdict ?? result.status}:${result.output?.text ?? ""}` : result.stamp;
}

/** Ends a cell with the result of work in this sitting. */
export function settle(schedule: Schedule, instance: Instance, made: Omit<Result, "basis">): void {
  const result: Result = { ...made, basis: instance.basis ?? basisOf(schedule, instance), undid: undoneBy(instance) };
  if (result.status === "succeeded") result.stamp = instance.keepsStamp ?? result.stamp;
  if (result.status === "failed" && instance.options["allow-failure"] && result.reason?.code !== "over-budget") {
    result.allowed = true;
  }
  schedule.results.set(instance.key, result);
  const ending = { status: result.status, reason: result.reason, result };
  emitEnding(schedule, instance, ending);
  close(schedule, instance, ending, markOf(instance, result));
}

/** Fails a cell that cannot even start, as when a value that it reads is missing. */
export function failUnstarted(schedule: Schedule, instance: Instance, reason: Reason): void {
  activate(schedule, instance.parent);
  settle(schedule, instance, { status: "failed", reason, stamp: nextStamp(schedule) });
}

/** Says that an attempt has begun, after the same for the containers around it. */
export function emitStart(schedule: Schedule, instance: Instance, stamp?: string): void {
  if (!instance.restoring) activate(schedule, instance.parent);
  instance.attempts++;
  const handles = isFailureHandler(instance.cell) ? handledBy(instance).map(({ key }) => key) : undefined;
  const restores = (instance.restoring ?? instance.keepsStamp) === undefined ? undefined : true;
  emit(schedule, instance, {
    type: "attempt-started",
    key: instance.key,
    stamp,
    because: instance.because,
    handles,
    restores,
  });
}

/** A container counts as started only once something in it works, so a resume leaves a finished one as it was. */
export function activate(schedule: Schedule, container: Instance | undefined): void {
  if (!container?.parent || container.active) return;
  container.active = true;
  emitStart(schedule, container);
}
