import type { RunEvent } from "./events.ts";
import type { CellStatus, Key, Reason } from "./result.ts";
import type { Attempt, InstanceState, RunState } from "./state.ts";
import type { Progress } from "./task.ts";

type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

const INTERRUPTED: Reason = {
  code: "interrupted",
  message: "Lanebook stopped while it ran, so its effects may or may not have happened",
};

/**
 * Folds the next event into a run's state. The state is changed in place, so that an event costs the same in a run of
 * any size; each instance that changes is a new object, so that a view can compare by identity.
 */
export function foldEvent(state: RunState | undefined, event: RunEvent): RunState {
  const run = event.type === "run-started" ? startedRun(event) : state;
  if (!run) throw new Error(`A run's first event must start it, not be ${event.type}`);
  apply(run, event);
  run.seq = event.seq;
  run.updatedAt = event.at;
  return run;
}

export function foldEvents(events: Iterable<RunEvent>): RunState {
  let state: RunState | undefined;
  for (const event of events) state = foldEvent(state, event);
  if (!state) throw new Error("A run has at least one event");
  return state;
}

function startedRun({ header, sources, settings, at }: EventOf<"run-started">): RunState {
  return {
    ...header,
    seq: 0,
    status: "running",
    sources: { ...sources },
    settings,
    sittings: [{ startedAt: at }],
    updatedAt: at,
    instances: new Map(),
    questions: new Map(),
    notices: [],
    costUsd: 0,
  };
}

function apply(run: RunState, event: RunEvent): void {
  switch (event.type) {
    case "run-started":
      return;
    case "run-resumed":
      return resume(run, event);
    case "source-read":
      run.sources[event.path] = event.source;
      return;
    case "branch-noted":
      run.branch = event.branch;
      return;
    case "results-discarded":
      for (const [key, discarded] of Object.entries(event.reasons)) {
        update(run, key, { result: undefined, handles: undefined, discarded });
      }
      return;
    case "cells-added":
      return addInstances(run, event);
    case "attempt-started":
      return startAttempt(run, event);
    case "attempt-progressed":
      return progress(run, event.key, event.progress, event.at);
    case "attempt-failed":
      endAttempt(run, event.key, "failed", event.reason, event.at);
      return update(run, event.key, {
        status: "running",
        reason: { code: "retrying", message: `${event.reason.message}; trying again` },
      });
    case "items-listed":
      return update(run, event.key, { items: { listed: event.listed, taken: event.taken } });
    case "question-asked":
      return ask(run, event);
    case "question-answered":
      return answer(run, event);
    case "cell-parked":
      endAttempt(run, event.key, "waiting", event.reason, event.at);
      return update(run, event.key, { status: "waiting", reason: event.reason });
    case "cell-ended":
      endAttempt(run, event.key, event.status, event.reason, event.at);
      return update(run, event.key, {
        status: event.status,
        reason: event.reason,
        ...(event.result && { result: event.result, borrowed: undefined }),
      });
    case "cell-kept": {
      const { result } = instanceAt(run, event.key);
      return update(run, event.key, { status: result?.status ?? "succeeded", reason: result?.reason });
    }
    case "cell-borrowed":
      return update(run, event.key, { status: "skipped", reason: event.reason, result: event.result, borrowed: true });
    case "notice":
      run.notices.push({ key: event.key, message: event.message, at: event.at });
      return;
    case "run-stopping":
      run.stopping = true;
      run.reason = event.reason;
      return;
    case "run-ended":
      return endRun(run, event);
  }
}

function instanceAt(run: RunState, key: Key): InstanceState {
  const instance = run.instances.get(key);
  if (!instance) throw new Error(`Run ${run.id} has no instance ${key}`);
  return instance;
}

function update(run: RunState, key: Key, change: Partial<InstanceState>): void {
  run.instances.set(key, { ...instanceAt(run, key), ...change });
}

function updateAttempt(run: RunState, key: Key, change: (attempt: Attempt) => Partial<Attempt>): void {
  const { attempts } = instanceAt(run, key);
  const last = attempts.at(-1);
  if (last) update(run, key, { attempts: [...attempts.slice(0, -1), { ...last, ...change(last) }] });
}

function resume(run: RunState, { sources, settings, at }: EventOf<"run-resumed">): void {
  Object.assign(run, { status: "running", reason: undefined, sources: { ...sources }, settings });
  run.sittings.push({ startedAt: at });
  run.questions.clear();
  for (const key of run.instances.keys()) {
    update(run, key, { status: "pending", reason: undefined, listed: false, replacedBy: undefined });
  }
}

function addInstances(run: RunState, { cells }: EventOf<"cells-added">): void {
  for (const info of cells) {
    const known = run.instances.get(info.key) ?? { attempts: [], questions: [], costUsd: 0 };
    run.instances.set(info.key, {
      ...known,
      ...info,
      status: "pending",
      reason: undefined,
      replacedBy: undefined,
      listed: true,
    });
    if (info.replaces) update(run, info.replaces, { replacedBy: info.key });
  }
}

function startAttempt(run: RunState, event: EventOf<"attempt-started">): void {
  const { key, stamp, because, handles, restores, at } = event;
  const { attempts, result } = instanceAt(run, key);
  const attempt: Attempt = { stamp, startedAt: at, status: "running", because, activity: [], warnings: [] };
  update(run, key, {
    status: "running",
    reason: undefined,
    attempts: [...attempts, attempt],
    result: restores ? result : undefined,
    discarded: undefined,
    handles,
  });
}

function endAttempt(run: RunState, key: Key, status: CellStatus, reason: Reason | undefined, at: number): void {
  const instance = instanceAt(run, key);
  for (const { id } of instance.questions) run.questions.delete(id);
  const last = instance.attempts.at(-1)?.status;
  if (last !== "running" && last !== "waiting") return;
  updateAttempt(run, key, ({ endedAt }) => ({ status, reason, endedAt: endedAt ?? at }));
  if (instance.attempts.at(-1)?.usage?.incomplete || (status === "interrupted" && instance.kind === "ai")) {
    addCost(run, key, 0, true);
  }
}

function progress(run: RunState, key: Key, report: Progress, at: number): void {
  switch (report.type) {
    case "agent":
      return updateAttempt(run, key, ({ activity }) => {
        activity.push({ ...report.event, at });
        return {};
      });
    case "usage": {
      const before = instanceAt(run, key).attempts.at(-1)?.usage?.costUsd ?? 0;
      updateAttempt(run, key, () => ({ usage: report.usage }));
      return addCost(run, key, report.usage.costUsd - before, false);
    }
    case "warning":
      return updateAttempt(run, key, ({ warnings }) => ({ warnings: [...warnings, report.message] }));
    case "cache-miss":
      return updateAttempt(run, key, () => ({ because: `not cached: ${report.message}` }));
    case "held":
      return update(
        run,
        key,
        report.message
          ? { status: "waiting", reason: { code: "held", message: report.message } }
          : { status: "running", reason: undefined },
      );
    case "worker":
      return updateAttempt(run, key, () => ({ worker: report.name }));
    case "reattached":
      return reattach(run, key, report.stamps);
  }
}

/** Makes one attempt of those that followed the same work. It keeps what they spent, so that is not counted again. */
function reattach(run: RunState, key: Key, stamps: string[]): void {
  const { attempts, kind, parent } = instanceAt(run, key);
  const same = attempts.filter(({ stamp = "" }) => stamps.includes(stamp));
  const [first, last] = [same[0], same.at(-1)];
  if (!first || !last) return;
  let usage = same.findLast((attempt) => attempt.usage)?.usage;
  if (kind === "ai" && same.some(({ status }) => status === "interrupted"))
    usage = { costUsd: 0, models: {}, ...usage, incomplete: true };
  const others = attempts.filter((attempt) => !same.includes(attempt));
  update(run, key, { attempts: [...others, { ...last, startedAt: first.startedAt, usage }] });

  // Its worker will tell the whole cost after all.
  const isOpen = (attempt: Attempt): boolean => attempt.status === "interrupted" || !!attempt.usage?.incomplete;
  if (kind !== "ai" || last.status !== "running" || others.some(isOpen)) return;
  update(run, key, { costIncomplete: undefined });
  const holdsIncomplete = (outer: Key | undefined): true | undefined =>
    [...run.instances.values()].some((inner) => inner.parent === outer && inner.costIncomplete) || undefined;
  for (let at = parent; at !== undefined; at = instanceAt(run, at).parent)
    update(run, at, { costIncomplete: holdsIncomplete(at) });
  run.costIncomplete = holdsIncomplete(undefined);
}

function addCost(run: RunState, from: Key, usd: number, incomplete: boolean): void {
  run.costUsd += usd;
  if (incomplete) run.costIncomplete = true;
  for (let key: Key | undefined = from; key !== undefined;) {
    const { costUsd, parent } = instanceAt(run, key);
    update(run, key, { costUsd: costUsd + usd, ...(incomplete && { costIncomplete: true }) });
    key = parent;
  }
}

function ask(run: RunState, { key, id, question, basis, timeoutMs, at }: EventOf<"question-asked">): void {
  const asked = {
    id,
    key,
    question,
    basis,
    askedAt: at,
    expiresAt: timeoutMs === undefined ? undefined : at + timeoutMs,
  };
  run.questions.set(id, asked);
  update(run, key, { status: "waiting", questions: [...instanceAt(run, key).questions, asked] });
}

function answer(run: RunState, event: EventOf<"question-answered">): void {
  run.questions.delete(event.id);
  const questions = instanceAt(run, event.key).questions.map((asked) =>
    asked.id === event.id ? { ...asked, answer: event.answer } : asked,
  );
  const stillWaiting = questions.some(({ id }) => run.questions.has(id));
  update(run, event.key, { questions, status: stillWaiting ? "waiting" : "running" });
}

function endRun(run: RunState, { status, reason, at }: EventOf<"run-ended">): void {
  Object.assign(run, { status, reason, stopping: undefined });
  const sitting = run.sittings.at(-1);
  if (sitting) sitting.endedAt = at;
  for (const instance of run.instances.values()) {
    if (instance.status !== "running" && instance.status !== "waiting") continue;
    if (status === "waiting") {
      updateAttempt(run, instance.key, ({ endedAt }) => ({ status: "waiting", endedAt: endedAt ?? at }));
      update(run, instance.key, { status: "waiting" });
    } else {
      endAttempt(run, instance.key, "interrupted", INTERRUPTED, at);
      update(run, instance.key, { status: "interrupted", reason: INTERRUPTED });
    }
  }
}
