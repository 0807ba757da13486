import type { Reason } from "../run/result.ts";
import { formatCost } from "../wording/amounts.ts";
import { abandon } from "../work/restoring.ts";
import { ancestry, type Budget, type Ending, type Halt, type Instance, isAlwaysHandler } from "./instance.ts";
import { clearTimer, type Schedule } from "./schedule.ts";

/** The halt that applies to an instance. A handler, and all inside it, may be spared by those further out. */
export function haltOver(instance: Instance): Halt | undefined {
  let always = false;
  let handler = false;
  let found: Halt | undefined;
  // A cell that is being restored works for those that wait for it.
  if (instance.restoring?.waiters.some((waiter) => !haltOver(waiter))) return undefined;
  for (const { cell, parent } of ancestry(instance)) {
    always ||= isAlwaysHandler(cell);
    handler ||= cell.handler;
    const halt = parent?.halt;
    if (!halt || (always && halt.spares !== "none")) continue;
    if (handler && halt.spares === "handlers" && !(halt.stops === "ai" && instance.cell.kind === "ai")) continue;
    if (!found || halt.stops === "all") found = halt;
  }
  return found;
}

export function endingUnder({ status, reason }: Halt): Ending {
  return { status, reason, fault: status === "cancelled" ? undefined : reason.by };
}

/** Stops a container from starting more, and stops or drops the work in it that `halt` does not spare. */
export function haltContainer(schedule: Schedule, container: Instance, halt: Halt): void {
  container.halt = halt;
  for (const instance of schedule.working) {
    const over = haltOver(instance);
    if (!over) continue;
    if (instance.phase === "open") schedule.agenda.push({ do: "advance", instance });
    else if (instance.phase !== "running") abandon(schedule, instance, endingUnder(over));
    else if (over.stops === "all") stopAttempt(schedule, instance, "cancelled", over.reason, true);
    else if (over.stops === "ai" && instance.cell.kind === "ai")
      stopAttempt(schedule, instance, "failed", over.reason, true);
  }
  if (container.phase === "open") schedule.agenda.push({ do: "advance", instance: container });
}

export function stopAttempt(
  schedule: Schedule,
  { attempt }: Instance,
  status: "cancelled" | "failed",
  reason: Reason,
  final: boolean,
): void {
  if (!attempt) return;
  if (attempt.stop) {
    attempt.stop.final ||= final;
    return;
  }
  attempt.stop = { status, reason, final };
  clearTimer(schedule, attempt);
  schedule.commands.push({ type: "stop", stamp: attempt.stamp });
}

/** Halts all that a spent budget covers. Commands that are under way finish, and handlers still clean up. */
export function haltOverBudget(schedule: Schedule, { limit, spent, owner }: Budget): void {
  if (owner.halt) return;
  const whose = owner.parent ? `the budget of ${owner.key}` : "the run's budget";
  // `--budget` is the run's, so it would not help.
  const cure = owner.parent ? `; raise it in ${owner.options.src}` : "";
  const reason = {
    code: "over-budget",
    message: `${whose} is used up: ${formatCost(spent)} of ${formatCost(limit)}${cure}`,
  };
  owner.verdict = { status: "failed", reason };
  if (!owner.parent) schedule.events.push({ type: "run-stopping", reason });
  haltContainer(schedule, owner, { status: "cancelled", reason, stops: "ai", spares: "handlers" });
}
