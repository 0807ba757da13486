import { answerProblem, foldEvent, Scheduler } from "@lanebook/engine";
import type {
  Answer,
  Command,
  EventBody,
  Question,
  RunEvent,
  RunState,
  Signal,
  Stamp,
  Step,
  Task,
} from "@lanebook/engine";
import { createRoutingRunner, type RoutingRunner } from "../runners/routing.ts";
import type { Store } from "../store/store.ts";
import { type AttemptPlace, folderOf, runAttempt } from "./attempt.ts";
import { maskDeep } from "./masking.ts";
import { remember } from "./memories.ts";
import type { Checked } from "./prepare.ts";
import type { RunHost, RunMessage } from "./requests.ts";
import { worldOf } from "./world.ts";

const INBOX_POLL_MS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One stretch of a run in this process: it passes signals to the scheduler, stores its events and obeys its commands. */
export class Sitting {
  /** `unread` holds the messages that came after it could no longer act on them. */
  readonly done: Promise<{ state: RunState; unread: RunMessage[] }>;
  readonly #store: Store;
  readonly #checked: Checked;
  readonly #host: RunHost;
  readonly #scheduler: Scheduler;
  readonly #runner: RoutingRunner;
  readonly #attempts = new Map<Stamp, { abort: AbortController; ended: Promise<void> }>();
  readonly #timers = new Map<number, NodeJS.Timeout>();
  /** The questions of running cells, as opposed to the scheduler's approvals. */
  readonly #prompts = new Map<string, (answer: Answer) => void>();
  readonly #signals: Signal[] = [];
  /** Go in front of the next events to be stored. */
  #unstored: EventBody[];
  #state: RunState | undefined;
  #busy = false;
  #over = false;
  #finish: (end: NonNullable<Step["end"]> | Error) => void = () => {};

  constructor(store: Store, checked: Checked, host: RunHost) {
    const { header, files, setup, secrets, before, opening, branches, cancelled } = checked;
    this.#store = store;
    this.#checked = checked;
    this.#host = host;
    this.#state = before;
    this.#unstored = [];
    this.#scheduler = new Scheduler({ ...setup, canAsk: host.canAsk }, worldOf(store.home, files));
    this.#runner = createRoutingRunner({
      run: header.id,
      project: header.project,
      home: store.home,
      secrets,
      requiredSecrets: checked.requiredSecrets,
      attemptsOf: (key) => this.state.instances.get(key)?.attempts ?? [],
      record: (event) => this.#guarded(() => this.#record([event])),
    });
    for (const { exports = {} } of setup.memories?.values() ?? []) {
      for (const [name, value] of Object.entries(exports)) secrets.noticeExport(name, value);
    }
    files.onRead = (path, source) => this.#unstored.push({ type: "source-read", path, source });

    // The host hears nothing until `start` has returned, so that it has the run in hand by then.
    const opened = this.#append([...opening, ...branches.news()]);
    const inbox = setInterval(() => this.#guarded(() => this.#readInbox()), INBOX_POLL_MS);
    if (cancelled) this.#runner.stopStrays().catch((error: Error) => this.#end(error));
    this.#busy = true;
    this.#signals.push({ type: "start", cancelled });
    queueMicrotask(() =>
      this.#guarded(() => {
        for (const event of opened) host.onEvent?.(event, this.state);
        this.#work();
      }),
    );
    this.done = new Promise<NonNullable<Step["end"]> | Error>((resolve) => (this.#finish = resolve)).then((end) => {
      clearInterval(inbox);
      return this.#close(end);
    });
  }

  get state(): RunState {
    if (!this.#state) throw new Error("A sitting opens with the event that starts its run");
    return this.#state;
  }

  answer(id: string, given: Answer): boolean {
    const asked = this.state.questions.get(id);
    if (this.#over || !asked || answerProblem(asked.question, given)) return false;
    const answer = maskDeep(given, this.#checked.secrets);
    const prompt = this.#prompts.get(id);
    if (prompt) prompt(answer);
    else this.#signal({ type: "answered", question: id, answer });
    return true;
  }

  cancel(): void {
    this.#signal({ type: "cancel" });
  }

  leave(): void {
    this.#signal({ type: "left" });
  }

  lingers(): boolean {
    return this.#runner.lingers?.() ?? false;
  }

  async release(): Promise<void> {
    await this.#runner.close?.();
  }

  #readInbox(): void {
    for (const message of this.#over ? [] : this.#store.take(this.state.id)) {
      if (message.type === "cancel") this.cancel();
      else this.answer(message.question, message.answer);
    }
  }

  /** A run that cannot be recorded must not go on: it would lose finished work. */
  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#end(error as Error);
    }
  }

  #end(end: NonNullable<Step["end"]> | Error): void {
    this.#over = true;
    this.#finish(end);
  }

  #signal(signal: Signal): void {
    this.#signals.push(signal);
    if (!this.#busy) this.#guarded(() => this.#work());
  }

  #work(): void {
    this.#busy = true;
    for (let signal: Signal | undefined; !this.#over && (signal = this.#signals.shift());) {
      const step = this.#scheduler.handle(signal);
      const diffs = step.events.flatMap((event) =>
        event.type === "question-asked" && event.question.kind === "approval" && event.question.showDiff ? event : [],
      );
      if (diffs.length === 0) {
        this.#carryOut(step);
        continue;
      }
      // An answer is tied to what was shown, so the diff is stored with the question.
      this.#addDiffs(diffs).then(
        () => this.#guarded(() => (this.#carryOut(step), this.#work())),
        (error: Error) => this.#end(error),
      );
      return;
    }
    this.#busy = false;
  }

  async #addDiffs(events: { question: Question; folder?: Pick<Task, "worktree" | "cwd"> }[]): Promise<void> {
    const { workingTreeDiff } = await import("../git/changes.ts");
    for (const { question, folder } of events) {
      if (question.kind === "approval") question.diff = await workingTreeDiff(folderOf(this.#place(), folder ?? {}));
    }
  }

  #carryOut({ events, commands, end }: Step): void {
    this.#record(events);
    for (const command of commands) this.#obey(command);
    if (end && this.#signals.length === 0) this.#end(end);
  }

  #append(bodies: EventBody[]): RunEvent[] {
    const at = Date.now();
    const events = [...this.#unstored.splice(0), ...bodies].map((body) => {
      const shown =
        body.type === "question-asked" ? { ...body, question: maskDeep(body.question, this.#checked.secrets) } : body;
      const event = { ...shown, seq: (this.#state?.seq ?? 0) + 1, at };
      this.#state = foldEvent(this.#state, event);
      return event;
    });
    this.#store.append(this.state, events);
    return events;
  }

  #record(bodies: EventBody[]): void {
    for (const event of this.#append(bodies)) this.#host.onEvent?.(event, this.state);
  }

  #obey(command: Command): void {
    switch (command.type) {
      case "run": {
        const { task } = command;
        const abort = new AbortController();
        const { branches } = this.#checked;
        const refused = branches.beforeWork(this.state.id, task, this.#attempts.size === 0);
        const ended = (refused ? Promise.resolve(refused) : runAttempt(this.#place(), task, abort)).then(
          (finished) => {
            branches.afterWork(task, finished);
            this.#unstored.push(...branches.news());
            this.#attempts.delete(task.stamp);
            this.#signal({ type: "finished", stamp: task.stamp, finished });
            this.#runner.settled(task);
          },
          (error: Error) => this.#end(error),
        );
        this.#attempts.set(task.stamp, { abort, ended });
        return;
      }
      case "stop":
        return this.#attempts.get(command.stamp)?.abort.abort();
      case "set-timer": {
        const fire = (): void => {
          this.#timers.delete(command.id);
          this.#signal({ type: "timer", id: command.id });
        };
        this.#timers.set(command.id, setTimeout(fire, Math.min(command.ms, LONGEST_TIMER_MS)));
        return;
      }
      case "clear-timer":
        clearTimeout(this.#timers.get(command.id));
        this.#timers.delete(command.id);
    }
  }

  #place(): AttemptPlace {
    const { header, secrets, setup, requiredSecrets } = this.#checked;
    return {
      store: this.#store,
      header,
      settings: setup.settings,
      secrets,
      requiredSecrets,
      runner: this.#runner,
      host: this.#host,
      record: (event) => this.#over || this.#guarded(() => this.#record([event])),
      signal: (signal) => this.#signal(signal),
      ask: (task, question, signal) => this.#ask(task, question, signal),
    };
  }

  #ask({ key, stamp }: Task, question: Question, signal: AbortSignal): Promise<Answer> {
    const id = `${stamp}?${this.state.seq}`;
    const openFor = (): boolean => [...this.#prompts.keys()].some((open) => open.startsWith(`${stamp}?`));
    return new Promise((resolve) => {
      signal.addEventListener("abort", () => this.#prompts.delete(id), { once: true });
      this.#prompts.set(id, (answer) => {
        this.#prompts.delete(id);
        this.#guarded(() => this.#record([{ type: "question-answered", key, id, answer }]));
        this.#signal({ type: "paused", stamp, paused: openFor() });
        resolve(answer);
      });
      this.#signal({ type: "paused", stamp, paused: true });
      this.#guarded(() => this.#record([{ type: "question-asked", key, id, question }]));
    });
  }

  async #close(end: NonNullable<Step["end"]> | Error): Promise<{ state: RunState; unread: RunMessage[] }> {
    const { id, path } = this.state;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const { abort } of this.#attempts.values()) abort.abort();
    await Promise.all([...this.#attempts.values()].map(({ ended }) => ended));
    if (this.#checked.before && !(end instanceof Error) && end.status !== "waiting") await this.#runner.stopStrays();
    await this.#runner.disconnect();
    const keeps = this.#host.keepBackground && !(end instanceof Error) && end.status !== "cancelled";
    const leftovers = keeps ? [] : ((await this.#runner.close?.()) ?? []);
    if (end instanceof Error) {
      this.#store.take(id);
      this.#store.release(id);
      throw end;
    }
    const notices = leftovers.map(({ key, command }): EventBody => {
      // A script's whole text can be on its command line.
      const named = this.#checked.secrets.mask(command).replace(/(?<=^.{60}).{2,}/su, "…");
      return { type: "notice", key, message: `ended what ${key} left running: ${named}` };
    });
    const { events, unread } = this.#store.transaction(() => {
      const closing = {
        events: this.#append([...notices, { type: "run-ended", ...end }]),
        unread: this.#store.take(id),
      };
      this.#store.release(id);
      return closing;
    });
    remember(this.#store, path, this.#scheduler.schedule.memories);
    for (const event of events) this.#host.onEvent?.(event, this.state);
    return { state: this.state, unread };
  }
}
