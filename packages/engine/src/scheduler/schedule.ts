import type { EventBody } from "../run/events.ts";
import type { Answer, Key, Memory, Reason, Result, Stamp } from "../run/result.ts";
import type { Stub } from "../run/events.ts";
import type { Instance, Pool } from "./instance.ts";
import type { Command, Setup, World } from "./protocol.ts";
import type { Choice } from "./selection.ts";

/** Something to look at. Jobs replace recursion, so a chain of any length needs no stack. */
export type Job = { do: "admit" | "announce" | "advance"; instance: Instance };

/** All that the scheduler knows. Only the scheduler's own modules touch it. */
export interface Schedule {
  setup: Setup;
  world: World;
  choice: Choice;
  stubs: Map<string, Stub>;
  approvals: Map<string, Answer>;

  events: EventBody[];
  commands: Command[];
  agenda: Job[];
  /** Pools whose queue may be able to move. */
  stirred: Set<Pool>;

  /** The results that stand if their basis holds: those from before this sitting, and then this sitting's. */
  results: Map<Key, Result>;
  /** Attempts of other runs that a failure handler has undone, to that handler. */
  undone: ReadonlyMap<Stamp, Key>;
  memories: Map<Stamp, Memory>;
  /** Work that has been let in and has not ended. */
  working: Set<Instance>;
  attempts: Map<Stamp, Instance>;
  /** Background cells by the attempt that started them. */
  services: Map<Stamp, Instance>;
  questions: Map<string, Instance>;
  timers: Map<number, { fire(): void; keepsRunAlive: boolean }>;
  /** The last AI cell to answer, by lineage. */
  answered: Map<string, Instance>;
  /** Every instance that was let in, in order. Kept only in a rehearsal. */
  admitted: Instance[];
  /** Values that a partial run needs and no earlier run has. Found in a rehearsal. */
  lacking: { key: Key; message: string; fix: string }[];
  warnings: Set<string>;

  canAsk: boolean;
  /** A cell that had ended well and then failed. */
  lateFailure?: Reason;
  counter: number;
}

export function emit(schedule: Schedule, instance: Instance, event: EventBody): void {
  if (!instance.quiet) schedule.events.push(event);
}

export function nextStamp(schedule: Schedule): Stamp {
  return `${schedule.setup.sitting}.${++schedule.counter}`;
}

/** A timeout alone never stops a run from parking. A delay does, as work follows it. */
export function setTimer(schedule: Schedule, ms: number, purpose: "timeout" | "delay", fire: () => void): number {
  const id = ++schedule.counter;
  schedule.timers.set(id, { fire, keepsRunAlive: purpose === "delay" });
  schedule.commands.push({ type: "set-timer", id, ms });
  return id;
}

export function clearTimer(schedule: Schedule, owner: { timer?: number }): void {
  if (owner.timer !== undefined && schedule.timers.delete(owner.timer)) {
    schedule.commands.push({ type: "clear-timer", id: owner.timer });
  }
  owner.timer = undefined;
}
