import type { Result } from "../run/result.ts";
import { blockedBy } from "../scheduler/edges.ts";
import { emitEnding, pass, standDown } from "../scheduler/ending.ts";
import { ancestry, type Ending, type Instance, resultOf } from "../scheduler/instance.ts";
import { emit, type Schedule } from "../scheduler/schedule.ts";
import { locate } from "../scheduler/scopes.ts";
import { enqueue } from "../scheduler/slots.ts";
import { maskedCellsIn } from "../values/outputs.ts";

/** It finished in an earlier process, so what it left in memory or running is gone. */
function isDormant(instance: Instance): boolean {
  return instance.origin !== undefined && !instance.restored && resultOf(instance)?.status === "succeeded";
}

function dormantServices({ inherited, step }: Instance): Instance[] {
  // A merge finds its worktree by itself, and must not bring back one that it has removed.
  if (step === "merge" || step === "close") return [];
  const { services } = inherited;
  return services.filter((service, index) => {
    if (service.step !== "setup") return isDormant(service);
    // Setup is repeated only in a worktree that had to be made anew.
    const opener = services[index - 1];
    return isDormant(service) && opener?.restored === true && !opener.foundIntact;
  });
}

/** The cells whose masked values a script is about to get, and whose true values are not in memory. */
function forgottenSecrets(instance: Instance): Instance[] {
  if (!instance.cell.script) return [];
  const exporters = [...instance.inherited.exports].flatMap(([name, exporter]) => {
    const value = resultOf(exporter)?.exports?.[name];
    return typeof value === "object" && value !== null ? exporter : [];
  });
  const read = [...ancestry(instance)].flatMap(({ cell, scope }) =>
    cell.references.flatMap((reference) => {
      if (reference.to !== "cell" || (reference.field !== "output" && reference.field !== "lines")) return [];
      const { target } = locate(scope, reference.id);
      return target ? maskedCellsIn(target) : [];
    }),
  );
  return [...exporters, ...read].filter((source) => source.origin !== undefined && !source.restored && !source.memory);
}

/** Queues a cell, once all that it needs from finished cells has been brought back. */
export function queueWork(schedule: Schedule, instance: Instance): void {
  const needed = new Set<Instance>();
  for (const service of dormantServices(instance)) {
    if (service.selected || service.step) needed.add(service);
    else schedule.warnings.add(`${service.key} runs in the background, and this run does not start it`);
  }
  for (const source of forgottenSecrets(instance)) {
    if (source.selected) needed.add(source);
    else {
      schedule.lacking.push({
        key: instance.key,
        message: `${instance.key} needs a secret value of ${source.key}, and secrets are never stored`,
        fix: `Run both, with --from ${source.cell.id}, or with --only ${source.cell.id} --only ${instance.cell.id}.`,
      });
    }
  }
  if (needed.size === 0) return enqueue(schedule, instance);
  instance.phase = "restoring";
  schedule.working.add(instance);
  // One at a time, in order: restoring the first may show that the next is not needed.
  const [first] = needed;
  if (first) restore(schedule, first, instance);
}

function restore(schedule: Schedule, source: Instance, waiter: Instance): void {
  const result = resultOf(source);
  if (source.restoring) source.restoring.waiters.push(waiter);
  else if (result && source.ending?.status !== "cancelled" && source.restorable !== false) {
    source.restoring = { result, waiters: [waiter] };
    source.because = `${waiter.key} needs ${source.options.background ? "it running" : source.step ? "it" : "a secret value of it"}`;
    queueWork(schedule, source);
  } else abandon(schedule, waiter, blockedBy(source.key));
}

/** A restored cell keeps its result's identity, so nothing that came after it goes stale. */
export function finishRestoring(schedule: Schedule, source: Instance, made: Omit<Result, "basis">): void {
  if (!source.restoring) return;
  const { result: before, waiters } = source.restoring;
  const succeeded = made.status === before.status || made.status === "succeeded";
  const result = {
    ...made,
    basis: before.basis,
    stamp: succeeded ? before.stamp : made.stamp,
    allowed: before.allowed,
  };
  const ending = { status: result.status, reason: result.reason, result };
  Object.assign(source, {
    phase: "ended",
    restoring: undefined,
    parsed: undefined,
    restored: succeeded,
    restorable: succeeded,
  });
  // A worktree that an earlier run has merged and removed comes back under another name.
  if (succeeded && source.step === "open" && source.parent) source.parent.worktree = made.output?.text;
  if (succeeded) source.ending = ending;
  else
    schedule.lateFailure ??= {
      code: "failed",
      message: `${source.key} failed: ${made.reason?.message}`,
      by: source.key,
    };
  standDown(schedule, source);
  emitEnding(schedule, source, ending);
  for (const waiter of waiters) {
    if (waiter.phase !== "restoring") continue;
    if (succeeded) queueWork(schedule, waiter);
    else abandon(schedule, waiter, blockedBy(source.key));
  }
}

/** Ends work that was let in and will not get a result. */
export function abandon(schedule: Schedule, instance: Instance, ending: Ending): void {
  if (instance.phase === "ended") return;
  for (const [id, asker] of schedule.questions) if (asker === instance) schedule.questions.delete(id);
  if (!instance.restoring) return pass(schedule, instance, ending);
  const { waiters } = instance.restoring;
  const started = instance.attempts > 0;
  Object.assign(instance, { phase: "ended", restoring: undefined });
  standDown(schedule, instance);
  if (started)
    emit(schedule, instance, { type: "cell-ended", key: instance.key, status: ending.status, reason: ending.reason });
  for (const waiter of waiters) if (waiter.phase === "restoring") abandon(schedule, waiter, ending);
}
