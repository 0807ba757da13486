import { advance, endingOf } from "../containers/closing.ts";
import { asksForRevision, revise } from "../containers/review.ts";
import { budgetFor, namesOf } from "../containers/sub-pipeline.ts";
import { takeAnswer } from "../work/approvals.ts";
import { exitLater, finish, launch, spend } from "../work/attempts.ts";
import { undoneIn } from "../work/undone.ts";
import { admit } from "./admission.ts";
import { haltContainer } from "./halts.ts";
import { failedHard, type Instance, resultOf, type Scope } from "./instance.ts";
import { completed, type InParts } from "./parts.ts";
import type { Setup, Signal, Step, World } from "./protocol.ts";
import type { Schedule } from "./schedule.ts";
import { instantiate, lineageOf, newInstance, plainCell, release } from "./scopes.ts";
import { chooseCells } from "./selection.ts";
import { defaultPools, leaveSlot, nextInLine, poolsWithin, takeSlot } from "./slots.ts";

const JOBS_IN_A_PART = 500;

/**
 * Decides what one sitting of a run does: a signal goes in, and events and commands come out. It has no clock and
 * starts nothing. A resume is a new sitting that walks the pipeline from the top and keeps each result whose basis
 * still holds.
 */
export class Scheduler {
  readonly schedule: Schedule;
  readonly #root: Instance;
  #cancels = 0;
  #jobs = 0;

  constructor(setup: Setup, world: World) {
    const { file, settings, values } = setup;
    const { frontmatter } = file.pipeline;
    this.schedule = {
      setup,
      world,
      choice: chooseCells(file.pipeline, settings.selection),
      stubs: new Map(Object.entries(settings.stubs ?? {})),
      approvals: new Map(Object.entries(settings.approvals ?? {})),
      events: [],
      commands: [],
      agenda: [],
      stirred: new Set(),
      results: new Map(setup.past?.results),
      undone: undoneIn(setup.elsewhere),
      memories: new Map(setup.memories),
      working: new Set(),
      attempts: new Map(),
      services: new Map(),
      questions: new Map(),
      timers: new Map(),
      answered: new Map(),
      admitted: [],
      lacking: [],
      warnings: new Set(),
      canAsk: setup.canAsk,
      counter: 0,
    };
    const scope: Scope = {
      prefix: "",
      lineage: "",
      file,
      callers: [file.path],
      instances: new Map(),
      names: namesOf(frontmatter, (name) => values[name] ?? ""),
      where: {},
      rank: [],
    };
    const root = newInstance(plainCell(""), { key: "", id: "", kind: "group", position: 0 }, scope, undefined);
    root.phase = "open";
    root.pools = poolsWithin(defaultPools(), settings.concurrency ?? frontmatter.concurrency);
    root.budgets = budgetFor(this.schedule, root, settings.budget ?? frontmatter.budget);
    this.#root = root;
  }

  handle(signal: Signal): Step {
    return completed(this.handleInParts(signal));
  }

  /** As `handle`, with a pause after every few instances, for a host that has other things to attend to. */
  *handleInParts(signal: Signal): InParts<Step> {
    const { schedule } = this;
    this.#receive(signal);
    // All that can be decided is decided before anything starts, so a failure or a halt is never overtaken.
    for (;;) {
      yield* this.#drain();
      const next = nextInLine(schedule);
      if (!next) break;
      launch(schedule, next);
    }
    const step = { events: schedule.events, commands: schedule.commands, end: this.#end() };
    schedule.events = [];
    schedule.commands = [];
    return step;
  }

  #receive(signal: Signal): void {
    const { schedule } = this;
    const root = this.#root;
    switch (signal.type) {
      case "start":
        root.children = instantiate(schedule, root, root.scope, root.scope.file.pipeline.cells);
        schedule.agenda.push({ do: "advance", instance: root });
        if (!signal.cancelled) return;
        completed(this.#drain());
        return this.#cancel();
      case "finished":
        return finish(schedule, signal.stamp, signal.finished);
      case "spent":
        return spend(schedule, signal.stamp, signal.usd);
      case "paused": {
        const instance = schedule.attempts.get(signal.stamp);
        if (instance && signal.paused) leaveSlot(schedule, instance);
        else if (instance) takeSlot(instance);
        return;
      }
      case "exited-later":
        return exitLater(schedule, signal.stamp, signal.exitCode);
      case "answered":
        return takeAnswer(schedule, signal.question, signal.answer);
      case "timer": {
        const timer = schedule.timers.get(signal.id);
        schedule.timers.delete(signal.id);
        return timer?.fire();
      }
      case "cancel":
        return this.#cancel();
      case "left":
        schedule.canAsk = false;
    }
  }

  #cancel(): void {
    const root = this.#root;
    if (root.phase === "ended") return;
    const reason = { code: "cancelled", message: "the run was cancelled" };
    root.verdict = { status: "cancelled", reason };
    if (++this.#cancels === 1) this.schedule.events.push({ type: "run-stopping", reason });
    haltContainer(this.schedule, root, {
      status: "cancelled",
      reason,
      stops: "all",
      spares: this.#cancels === 1 ? "always" : "none",
    });
  }

  *#drain(): InParts<void> {
    const { schedule } = this;
    for (const job of schedule.agenda) {
      if (job.do === "admit") admit(schedule, job.instance);
      else if (job.do === "announce") announceEnd(schedule, job.instance);
      else advance(schedule, job.instance);
      if (++this.#jobs % JOBS_IN_A_PART === 0) yield;
    }
    schedule.agenda = [];
  }

  #end(): Step["end"] {
    const { attempts, timers, questions, working, canAsk, lateFailure } = this.schedule;
    if (attempts.size > 0) return undefined;
    if (this.#root.phase === "ended") {
      const { status, reason } = endingOf(this.#root);
      if (status === "cancelled") return { status, reason };
      if (reason?.code === "over-budget") return { status: "over-budget", reason };
      if (status === "succeeded" && !lateFailure) return { status };
      return { status: "failed", reason: status === "failed" ? reason : (lateFailure ?? reason) };
    }
    if ((canAsk && questions.size > 0) || [...timers.values()].some(({ keepsRunAlive }) => keepsRunAlive))
      return undefined;
    const waiting = [...working].filter(({ phase }) => phase === "asking" || phase === "parked");
    if (waiting.length === 0) throw new Error("The run has neither ended nor anything to wait for");
    const asking = waiting.filter(({ phase }) => phase === "asking").map(({ key }) => key);
    const message =
      asking.length > 0
        ? `waiting for an answer to ${asking.slice(0, 3).join(", ")}${asking.length > 3 ? ` and ${asking.length - 3} more` : ""}`
        : `${waiting[0]?.key} is parked: ${waiting[0]?.because}`;
    return {
      status: "waiting",
      reason: { code: asking.length > 0 ? "approval" : "parked", message, by: asking[0] ?? waiting[0]?.key },
    };
  }
}

/** Tells all that has to know that an instance has ended. */
function announceEnd(schedule: Schedule, instance: Instance): void {
  const { parent, scope, cell } = instance;
  if (!parent) return;
  if (cell.kind === "ai" && resultOf(instance)?.status === "succeeded")
    schedule.answered.set(lineageOf(instance), instance);
  if (asksForRevision(instance)) return revise(schedule, instance);

  instance.announced = true;
  if (instance.info.kind === cell.kind) scope.watch?.(instance);
  if (parent.options["fail-fast"] && failedHard(instance) && !parent.halt) {
    const reason = { code: "fail-fast", message: `stopped because ${instance.key} failed`, by: instance.key };
    haltContainer(schedule, parent, { status: "cancelled", reason, stops: "all", spares: "handlers" });
  }
  for (const waiter of instance.waiters) release(schedule, waiter);
  instance.waiters = [];
  if (instance.seated && parent.seats !== undefined) parent.seats++;
  instance.seated = false;
  if (--parent.open === 0 || parent.seats !== undefined) schedule.agenda.push({ do: "advance", instance: parent });
}
