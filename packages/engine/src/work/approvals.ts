import { addressOf } from "../run/report.ts";
import type { Answer, Result } from "../run/result.ts";
import { changeBetween } from "../scheduler/basis.ts";
import { emitStart, failUnstarted, settle } from "../scheduler/ending.ts";
import { ancestry, type Instance } from "../scheduler/instance.ts";
import { emit, nextStamp, type Schedule, setTimer } from "../scheduler/schedule.ts";
import { fill } from "../values/references.ts";
import { isGap } from "../values/value.ts";
import { timedOut, withinRounds } from "./attempts.ts";

export function askApproval(schedule: Schedule, instance: Instance): void {
  const { key, cell, options, scope, basis } = instance;
  const { past, rehearsal } = schedule.setup;
  const text = fill(schedule, scope, cell.text ?? []);
  if (isGap(text) && text.why !== "unknown") return failUnstarted(schedule, instance, text.reason);

  const given = past?.answers.get(key);
  const stands = given?.basis && basis && changeBetween(given.basis, basis) === undefined;
  if (given && stands)
    return given.answer === "expired" ? expire(schedule, instance) : decide(schedule, instance, given.answer);

  emitStart(schedule, instance);
  const inAdvance = schedule.approvals.get(key) ?? schedule.approvals.get(addressOf(instance.info));
  if (inAdvance) return decide(schedule, instance, inAdvance);
  if (rehearsal || isGap(text)) {
    // Without choices, the only answer that lets the run go on is known.
    instance.unknown = options.choices !== undefined;
    return decide(schedule, instance, { decision: "approve", by: "", at: 0 });
  }

  const id = nextStamp(schedule);
  const canRevise = options.critiques !== undefined || undefined;
  const question = { kind: "approval", text, choices: options.choices, canRevise, showDiff: options.diff } as const;
  instance.phase = "asking";
  schedule.working.add(instance);
  schedule.questions.set(id, instance);
  const around = [...ancestry(instance)];
  const folder = options.diff
    ? {
        worktree: around.find(({ worktree }) => worktree)?.worktree,
        cwd: around.find((outer) => outer.options.cwd)?.options.cwd,
      }
    : undefined;
  emit(schedule, instance, { type: "question-asked", key, id, question, basis, timeoutMs: options.timeout, folder });
  if (options.timeout !== undefined) {
    instance.timer = setTimer(schedule, options.timeout, "timeout", () => {
      schedule.questions.delete(id);
      expire(schedule, instance);
    });
  }
  yieldSeats(schedule, instance);
}

/** Unless the author set how many items may be open, one that waits for a person makes room for the next. */
function yieldSeats(schedule: Schedule, instance: Instance): void {
  for (const item of ancestry(instance)) {
    const each = item.parent;
    if (!item.seated || each?.seats === undefined || each.options.concurrency !== undefined) continue;
    item.seated = false;
    each.seats++;
    schedule.agenda.push({ do: "advance", instance: each });
  }
}

export function takeAnswer(schedule: Schedule, id: string, answer: Answer): void {
  const instance = schedule.questions.get(id);
  if (!instance) return;
  schedule.questions.delete(id);
  emit(schedule, instance, { type: "question-answered", key: instance.key, id, answer });
  decide(schedule, instance, answer);
}

function expire(schedule: Schedule, instance: Instance): void {
  failUnstarted(schedule, instance, timedOut(instance.options.timeout ?? 0));
}

function decide(schedule: Schedule, instance: Instance, answer: Answer): void {
  const { decision, choice, note, by } = answer;
  const { origin, selection } = schedule.setup.settings;
  const rejected = decision === "reject";
  const text = decision === "approve" ? (choice ?? "approved") : rejected ? "rejected" : "revise";
  const made: Omit<Result, "basis"> = {
    status: rejected ? "failed" : "succeeded",
    reason: rejected ? { code: "rejected", message: `rejected by ${by}${note ? `: ${note}` : ""}` } : undefined,
    stamp: nextStamp(schedule),
    output: { text },
    note,
    answer,
    verdict:
      instance.options.critiques === undefined || rejected ? undefined : decision === "revise" ? "revise" : "accept",
    holds: (origin === "notebook" && selection.only !== undefined && decision === "approve") || undefined,
  };
  settle(schedule, instance, withinRounds(instance, made));
}
