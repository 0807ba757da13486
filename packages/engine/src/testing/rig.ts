import { parsePipeline, resolveValues } from "@lanebook/document";
import { heldApprovals } from "../planning/held-approvals.ts";
import { pastOf, retrialOf } from "../planning/past.ts";
import { type Plan, planRun } from "../planning/plan.ts";
import type { EventBody, RunEvent, RunSettings } from "../run/events.ts";
import { foldEvent, foldEvents } from "../run/fold.ts";
import type { Answer, CellStatus, Key, Result } from "../run/result.ts";
import type { RunState } from "../run/state.ts";
import type { Task } from "../run/task.ts";
import type { Finished, Past, PipelineFile, Setup, Signal, World } from "../scheduler/protocol.ts";
import { Scheduler } from "../scheduler/scheduler.ts";

/**
 * Spells a pipeline with one cell a line, nested by indentation: `shell a retry=2 | echo hi`. A first line in braces
 * is the frontmatter.
 */
export function outline(text: string): string {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const frontmatter = lines[0]?.trim().startsWith("{") ? `---\n${lines.shift()?.trim()}\n---\n\n` : "";
  const indentOf = (line = ""): number => line.search(/\S/);
  const cells = (indent: number, colons: number): string => {
    let markdown = "";
    while (lines.length > 0 && indentOf(lines[0]) >= indent) {
      const line = lines.shift() ?? "";
      const [, kind, id, options, body = "x"] = /(\w+) (\S+)(.*?)(?: \| (.*))?$/.exec(line.trim()) ?? [];
      const fence = ":".repeat(colons);
      const nested = indentOf(lines[0]) > indentOf(line) ? cells(indentOf(lines[0]), colons - 1) : undefined;
      const content = nested ?? (kind === "shell" ? `\`\`\`bash\n${body}\n\`\`\`\n\n` : `${body}\n\n`);
      markdown +=
        kind === "pipeline"
          ? `::${kind}{#${id}${options}}\n\n`
          : `${fence}${kind}{#${id}${options}}\n\n${content}${fence}\n\n`;
    }
    return markdown;
  };
  return frontmatter + cells(0, 9);
}

function checksum(text: string): string {
  let sum = 0n;
  for (const character of text)
    sum = (sum * 1_000_003n + BigInt(character.codePointAt(0) ?? 0)) % 18_446_744_073_709_551_557n;
  return sum.toString(36);
}

export interface RigOptions extends Partial<RunSettings> {
  /** Outlines by `src`. */
  subPipelines?: Record<string, string>;
  /** The files of agents and schemas, by name. */
  definitions?: Record<string, string>;
  canAsk?: boolean;
  elsewhere?: Map<Key, Result>;
}

let runs = 0;

/** A run on the real scheduler and fold, in which the test plays the runners, the people and the clock. */
export class Rig {
  events: RunEvent[] = [];
  readonly running = new Map<Key, Task>();
  readonly stopped = new Set<Key>();
  /** In this sitting. */
  launched: Task[] = [];
  readonly timers = new Map<number, number>();
  readonly #id = `run${++runs}`;
  readonly #world: World;
  #options: RigOptions;
  #state: RunState | undefined;
  #scheduler: Scheduler | undefined;
  #text: string;

  constructor(text: string, options: RigOptions = {}) {
    this.#text = text;
    this.#options = options;
    this.#world = {
      digest: checksum,
      readOutput: (output) => output.text,
      readLog: (log) => `log of ${log}`,
      storeOutput: (_stamp, output) => ({ text: output }),
      outputFile: (stamp) => stamp,
      readDefinition: (_option, name) => options.definitions?.[name],
      loadPipeline: (_from, src) => this.#file(src, options.subPipelines?.[src] ?? ""),
    };
  }

  get state(): RunState {
    if (!this.#state) throw new Error("The run has not started");
    return this.#state;
  }

  get statuses(): Record<Key, CellStatus> {
    const shown = [...this.state.instances.values()].filter(({ listed }) => listed);
    return Object.fromEntries(shown.map(({ key, status }) => [key, status]));
  }

  get ran(): Key[] {
    return this.launched.map(({ key }) => key);
  }

  /** What a later run would borrow. */
  get results(): Map<Key, Result> {
    const own = [...this.state.instances.values()].flatMap(({ key, result }): [Key, Result][] =>
      result ? [[key, result]] : [],
    );
    return new Map([...(this.#options.elsewhere ?? []), ...own]);
  }

  output(key: Key): string | undefined {
    return this.state.instances.get(key)?.result?.output?.text;
  }

  reason(key: Key): string | undefined {
    return this.state.instances.get(key)?.reason?.message;
  }

  plan(): Plan {
    return planRun(this.#setup(), this.#world);
  }

  start(): this {
    const setup = this.#setup();
    const header = { id: this.#id, project: "/", path: "main", name: "main" };
    return this.#sit(setup, [{ type: "run-started", header, sources: {}, settings: setup.settings }]);
  }

  /** As `kill -9` would, after the first `count` events were stored. */
  crash(count = this.events.length): this {
    this.events = this.events.slice(0, count);
    this.#state = foldEvents(this.events);
    if (this.#state.status === "running") this.#record([{ type: "run-ended", status: "interrupted" }]);
    return this;
  }

  resume(text = this.#text, options: RigOptions & { retry?: Key[] } = {}): this {
    this.#text = text;
    this.#options = { ...this.#options, ...options };
    const { byId } = this.#file("main", text).pipeline;
    const retrial = retrialOf(this.state, ({ id }) => byId.get(id), options.retry);
    const setup = this.#setup(pastOf(this.state, retrial));
    return this.#sit(setup, [
      { type: "run-resumed", sources: {}, settings: setup.settings },
      { type: "results-discarded", reasons: Object.fromEntries(retrial.discarded) },
    ]);
  }

  answer(key: Key, given: Partial<Answer> = {}): this {
    const asked = [...this.state.questions.values()].find((question) => question.key === key);
    if (!asked) throw new Error(`${key} has asked nothing`);
    const answer: Answer = { decision: "approve", by: "tester", at: 0, ...given };
    if (this.state.status === "running") return this.signal({ type: "answered", question: asked.id, answer });
    const setup = this.#setup(pastOf(this.state, undefined, new Map([[key, { answer, basis: asked.basis }]])));
    return this.#sit(setup, [{ type: "run-resumed", sources: {}, settings: setup.settings }]);
  }

  signal(signal: Signal): this {
    const step = this.#scheduler?.handle(signal);
    this.#record(step?.events ?? []);
    for (const command of step?.commands ?? []) {
      if (command.type === "run") {
        this.running.set(command.task.key, command.task);
        this.launched.push(command.task);
      } else if (command.type === "stop") {
        for (const { key, stamp } of this.running.values()) if (stamp === command.stamp) this.stopped.add(key);
      } else if (command.type === "set-timer") this.timers.set(command.id, command.ms);
      else this.timers.delete(command.id);
    }
    if (step?.end) this.#record([{ type: "run-ended", ...step.end }]);
    return this;
  }

  task(key: Key): Task {
    const task = this.running.get(key) ?? this.launched.findLast((launched) => launched.key === key);
    if (!task) throw new Error(`${key} has not run. These have: ${this.ran.join(", ")}`);
    return task;
  }

  /** Text is the output of a success, and `false` is a failure. */
  finish(key: Key, how: string | false | Partial<Finished> = ""): this {
    const { stamp } = this.task(key);
    if (!this.running.delete(key)) throw new Error(`${key} is not running`);
    const failure = { status: "failed", exitCode: 1, reason: { code: "exited", message: "exited with 1" } } as const;
    const given = typeof how === "string" ? { output: { text: how } } : how === false ? failure : how;
    const finished: Finished = this.stopped.delete(key) ? { status: "stopped" } : { status: "succeeded", ...given };
    return this.signal({ type: "finished", stamp, finished });
  }

  spend(key: Key, costUsd: number): this {
    this.#record([{ type: "attempt-progressed", key, progress: { type: "usage", usage: { costUsd, models: {} } } }]);
    return this.signal({ type: "spent", stamp: this.task(key).stamp, usd: costUsd });
  }

  /** Fires the timer that was set for this long. */
  elapse(ms: number): this {
    const [id] = [...this.timers].find(([, set]) => set === ms) ?? [];
    if (id === undefined) throw new Error(`No timer is set for ${ms} ms`);
    this.timers.delete(id);
    return this.signal({ type: "timer", id });
  }

  /** Finishes tasks, oldest first, until none runs. */
  finishAll(how: (task: Task) => Parameters<Rig["finish"]>[1] = () => ""): this {
    for (const task of this.running.values()) this.finish(task.key, how(task));
    return this;
  }

  #file(path: string, text: string): PipelineFile {
    const pipeline = parsePipeline(outline(text));
    const errors = pipeline.diagnostics.filter(({ severity }) => severity === "error");
    if (errors.length > 0) throw new Error(`${errors.map(({ message }) => message).join("\n")}\n${text}`);
    return { path, pipeline };
  }

  #setup(past?: Past): Setup {
    const { canAsk = true, elsewhere, subPipelines: _, definitions: __, ...given } = this.#options;
    const settings: RunSettings = { inputs: {}, variables: {}, selection: {}, origin: "cli", ...given };
    const file = this.#file("main", this.#text);
    const { values } = resolveValues(file.pipeline.frontmatter, settings.inputs, settings.variables);
    const sitting = `${this.#id}/${(this.#state?.sittings.length ?? 0) + 1}`;
    const setup: Setup = { sitting, file, values, settings, canAsk, past, elsewhere };
    return { ...setup, heldApprovals: heldApprovals(setup, this.#world) };
  }

  #sit(setup: Setup, opening: EventBody[]): this {
    this.running.clear();
    this.stopped.clear();
    this.timers.clear();
    this.launched = [];
    this.#scheduler = new Scheduler(setup, this.#world);
    this.#record(opening);
    return this.signal({ type: "start" });
  }

  #record(bodies: EventBody[]): void {
    for (const body of bodies) {
      // Through JSON, as the store would.
      const event = JSON.parse(
        JSON.stringify({ ...body, seq: this.events.length + 1, at: this.events.length }),
      ) as RunEvent;
      this.events.push(event);
      this.#state = foldEvent(this.#state, event);
    }
  }
}

export function run(text: string, options?: RigOptions): Rig {
  return new Rig(text, options).start();
}
