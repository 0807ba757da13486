import type { Basis, Result } from "../run/result.ts";
import { changeBetween, changeInRun, STALE_MARK } from "../scheduler/basis.ts";
import { close, markOf, pass, settle } from "../scheduler/ending.ts";
import { ancestry, type Instance, isAlwaysHandler, resultOf } from "../scheduler/instance.ts";
import { emit, nextStamp, type Schedule } from "../scheduler/schedule.ts";
import { locate } from "../scheduler/scopes.ts";
import { withinRounds } from "./attempts.ts";
import { queueWork } from "./restoring.ts";
import { attemptOf } from "./undone.ts";
import { accepted, failedOnLimit } from "./whole-answers.ts";

export const NOT_SELECTED = { code: "not-selected", message: "not part of this run" };

function runOf(result: Result): string {
  return attemptOf(result).split("/")[0] ?? "";
}

/** Why another run's result is out of date, if it is. */
function stalenessOf({ undone }: Schedule, result: Result, basis: Basis): string | undefined {
  const handler = undone.get(attemptOf(result));
  return changeBetween(result.basis, basis) ?? (handler && `its failure handler ${handler} ran`);
}

/** Its rounds would only add up to the same failure, unless it has been given more. */
function exhaustedLoop({ setup }: Schedule, instance: Instance): string | undefined {
  const loop = [...ancestry(instance)].find(
    ({ key, options: { max } }) =>
      setup.elsewhere?.get(key)?.reason?.code === "out-of-rounds" &&
      (max === undefined || setup.elsewhere.has(`${key}#${max}`)),
  );
  return loop && `${loop.key} ran out of rounds`;
}

function adopt(
  schedule: Schedule,
  instance: Instance,
  result: Result,
  origin: Instance["origin"],
  mark = markOf(instance, result),
): void {
  instance.origin = origin;
  instance.memory = schedule.memories.get(result.stamp);
  // A failure in another run blocks nothing in this one, and starts no handler.
  const status = instance.selected ? result.status : "skipped";
  close(schedule, instance, { status, reason: result.reason, result }, mark);
}

/** Gives a cell that the run leaves out its latest result, and notes whether that is stale. */
export function borrow(schedule: Schedule, instance: Instance): void {
  const result = schedule.setup.elsewhere?.get(instance.key);
  const { basis, cell } = instance;
  if (!result || !basis) return pass(schedule, instance, { status: "skipped", reason: NOT_SELECTED });
  instance.stale = stalenessOf(schedule, result, basis);
  // What a handler did about an earlier failure says nothing of the present.
  if (instance.stale !== undefined && cell.handler && !isAlwaysHandler(cell)) {
    return pass(schedule, instance, { status: "skipped", reason: NOT_SELECTED });
  }
  const age = instance.stale === undefined ? "" : `, and is stale: ${instance.stale}`;
  const reason = { ...NOT_SELECTED, message: `${NOT_SELECTED.message}; its result is from run ${runOf(result)}${age}` };
  emit(schedule, instance, { type: "cell-borrowed", key: instance.key, reason, result });
  const taint = instance.stale === undefined ? "" : STALE_MARK + schedule.world.digest(JSON.stringify(basis));
  adopt(schedule, instance, result, "borrowed", markOf(instance, result) + taint);
}

/** Ends a cell with a result that still stands, if it has one. Otherwise notes why it must run. */
export function reuse(schedule: Schedule, instance: Instance): boolean {
  const { key, basis } = instance;
  if (!basis) return false;
  const own = schedule.results.get(key);
  if (own) {
    // A parked run carries on with the files as they were, as it does with its document.
    const files = schedule.setup.past?.confirmed.has(key) ? own.basis.files : basis.files;
    instance.because = changeInRun(instance, own, { ...basis, files });
    if (instance.because !== undefined) return false;
    if (schedule.setup.past?.accepted.has(key) && failedOnLimit(own)) return accept(schedule, instance, own);
    if (repeatsAlways(schedule, instance)) {
      runAgain(schedule, instance, own);
      return true;
    }
    emit(schedule, instance, { type: "cell-kept", key });
    adopt(schedule, instance, own, "kept");
    return true;
  }
  instance.because = schedule.setup.past?.reasons.get(key);

  const found = schedule.setup.elsewhere?.get(key);
  const passes = found && schedule.setup.settings.selection.stale && passesNow(instance, found);
  const latest = passes ? accepted(found) : found;
  if (!mayStandFromElsewhere(schedule, instance, latest)) return false;
  if (!latest) instance.because ??= "it has no result";
  else if (latest.status === "failed" && !latest.allowed) instance.because ??= "it failed last time";
  else {
    instance.stale = stalenessOf(schedule, latest, basis);
    const discarded = schedule.setup.past?.discarded?.get(key);
    instance.because = discarded ?? instance.stale ?? exhaustedLoop(schedule, instance);
  }
  if (!latest || instance.because !== undefined) return false;
  const reason = { code: "up-to-date", message: `up to date since run ${runOf(latest)}` };
  emit(schedule, instance, { type: "cell-borrowed", key, reason, result: latest });
  adopt(schedule, instance, latest, "borrowed");
  return true;
}

/** A critic that still has no round left is asked again, since that is all that can be done for it. */
function passesNow(instance: Instance, result: Result): boolean {
  return failedOnLimit(result) && withinRounds(instance, accepted(result)).status === "succeeded";
}

function accept(schedule: Schedule, instance: Instance, own: Result): boolean {
  if (!passesNow(instance, own)) {
    instance.because = "it failed";
    return false;
  }
  instance.origin = "kept";
  settle(schedule, instance, { ...accepted(own), stamp: nextStamp(schedule) });
  return true;
}

function mayStandFromElsewhere(
  { setup, choice }: Schedule,
  { cell, key, options, scope, step, parent }: Instance,
  latest: Result | undefined,
): boolean {
  // A critic that is run without its draft passes over the versions that it has already sent back.
  const draft = options.critiques === undefined ? undefined : locate(scope, options.critiques).source;
  if (draft?.origin === "borrowed" && resultOf(draft) && latest?.verdict === "revise") return true;
  if (cell.kind === "approval") return setup.heldApprovals?.has(key) === true;
  // A cell that is picked out of an item carries on in the worktree where the others left their work.
  const each = (step === "open" || step === "setup") && !scope.where.within ? parent?.cell.id : undefined;
  if (each !== undefined && choice.named.has(each) && choice.hosts.has(each)) return true;
  return setup.settings.selection.stale === true;
}

/** After a resume an `on=always` cell runs again, unless the container that it cleaned up in had finished. */
function repeatsAlways({ setup: { past } }: Schedule, instance: Instance): boolean {
  if (!past?.repeatAlways || past.confirmed.has(instance.key) || instance.cell.kind === "approval") return false;
  const handler = [...ancestry(instance)].findLast(({ cell }) => isAlwaysHandler(cell));
  return handler?.parent !== undefined && past.results.get(handler.parent.key)?.status !== "succeeded";
}

function runAgain(schedule: Schedule, instance: Instance, before: Result): void {
  instance.because = "it runs always";
  instance.keepsStamp = before.status === "succeeded" ? before.stamp : undefined;
  queueWork(schedule, instance);
}
