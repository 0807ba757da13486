import { BAD_KEY, failure, finalFailure, formatDuration, oneLine, StreamReader } from "@lanebook/engine";
import type { AiTask, CliMessage, Ending, HookRequest, Outcome, Progress, ToolRequest } from "@lanebook/engine";
import type { AttemptContext, Secrets } from "../runners/runner.ts";
import type { Activity } from "./activity.ts";
import { nobodyToAsk, questionFor, responseTo } from "./asking.ts";
import { ClaudeProcess, type Launch } from "./process.ts";
import { inGrace } from "./waiting.ts";
import { SEARCH_HOOKS, withhold } from "./withholding.ts";

/** How long a CLI that has answered may stay silent without calling itself idle. */
const AFTER_ANSWER_MS = 5000;
/** A subagent's response arrives whole, so minutes of silence can be honest work. */
const STALL_SECONDS = 600;
const POLL_MS = 500;
const KEPT_NOISE_LINES = 10;

export interface Surroundings {
  context: AttemptContext;
  activity: Activity;
  secrets: Secrets;
  /** The secrets in `.env` that the cell is not given. */
  withheld?: string[];
}

/** Takes one Claude Code process from its prompt to its exit. */
export class Conversation {
  readonly reader: StreamReader;
  readonly #cli: ClaudeProcess;
  #over = Promise.withResolvers<void>();
  readonly #halted = Promise.withResolvers<void>();
  readonly #noise: string[] = [];
  readonly #stallMs: number;
  #halt?: Outcome;
  #watchdog?: NodeJS.Timeout;
  #openQuestions = 0;
  #usageWanted = 0;

  constructor(
    private readonly task: AiTask,
    launch: Launch,
    private readonly around: Surroundings,
  ) {
    this.reader = new StreamReader(task.fork?.totalUsd);
    this.#stallMs = 1000 * (Number(launch.env.LANEBOOK_CLAUDE_STALL_SECONDS) || STALL_SECONDS);
    this.#cli = new ClaudeProcess(launch, {
      message: (message) => this.#receive(message),
      noise: (line) => this.#hear(line),
      unreadable: (error) =>
        this.#stop(finalFailure("claude-protocol", `Lanebook cannot read what this Claude Code sends (${error})`)),
    });
  }

  /** Resolves once it has answered, died or been halted. The prompt waits for `ready`, while the CLI starts. */
  async hold(ready: Promise<unknown>): Promise<void> {
    const cli = this.#cli;
    const { signal } = this.around.context;
    const stop = () => this.#stop({ status: "stopped" });
    signal.addEventListener("abort", stop);
    // Nothing marks the end of a subagent's response, which is when the cost rises.
    const polling = setInterval(() => this.reader.runningSubagents.length > 0 && this.#pollUsage(), POLL_MS);
    this.#watch();
    // A fork starts with the totals of the conversation so far, which are not this cell's.
    const prepared = Promise.all([ready, this.#initialize(), this.task.fork && cli.requestUsage()]);
    await Promise.race([prepared, this.#halted.promise, cli.exited]);
    if (!this.#halt) await this.#converse();
    clearInterval(polling);
    signal.removeEventListener("abort", stop);
  }

  /** Resolves once no process is left. */
  async end(): Promise<Omit<Ending, "mask">> {
    const { reader } = this;
    const cli = this.#cli;
    if (reader.answered) {
      for (const { description } of reader.runningCommands.values()) {
        const shown = oneLine(this.around.secrets.mask(description));
        this.around.activity.report({
          type: "warning",
          message: `ended a background command that was still running: ${shown}`,
        });
      }
      // It saves the conversation as it exits, which `continue` needs. Unless signalled, it waits for those commands.
      if (reader.runningCommands.size > 0) cli.terminate();
      else cli.endInput();
      await inGrace(cli.exited);
    }
    await cli.end();
    clearTimeout(this.#watchdog);
    return { halt: this.#halt, exit: (await inGrace(cli.exited)) ?? "hung", stderr: this.#noise.join("\n") };
  }

  async #initialize(): Promise<void> {
    const hooks = this.around.withheld && SEARCH_HOOKS;
    if (this.task.agent === undefined && !hooks) return;
    const { response } = await this.#cli.request("initialize", { hooks });
    this.#checkAgent(response?.agents?.map(({ name }) => name));
  }

  /** With streamed input, the CLI takes an agent that it does not know for its default one, and says nothing. */
  #checkAgent(known: string[] | undefined): void {
    const { agent } = this.task;
    if (agent === undefined || !known || known.some((name) => name === agent || name.endsWith(`:${agent}`))) return;
    this.#stop(finalFailure("unknown-agent", `Claude Code has no agent "${agent}"; it has ${known.join(", ")}`));
  }

  /** The CLI drops a name that it does not know, and says nothing. Versions differ, so a part of the list may do. */
  #checkTools(known: string[] | undefined): void {
    const named = this.task.tools?.filter((name) => !name.startsWith("mcp__") && name !== "default") ?? [];
    const lacking = named.filter((name) => known?.includes(name === "Agent" ? "Task" : name) === false);
    if (lacking.length === 0) return;
    const whose = this.task.agent === undefined ? "Claude Code" : `the agent ${this.task.agent}`;
    const message = `${whose} has no tool ${lacking.join(", ")}; tools= takes exact names, such as Read,Grep,Bash`;
    if (lacking.length === this.task.tools?.length) this.#stop(finalFailure("unknown-tool", message));
    else this.around.activity.report({ type: "warning", message });
  }

  async #converse(): Promise<void> {
    const { reader } = this;
    const cli = this.#cli;
    cli.prompt(this.task.prompt);
    // The end of a background command can wake it again just as it has gone idle.
    do {
      await Promise.race([this.#over.promise, this.#halted.promise, cli.exited]);
      this.#over = Promise.withResolvers<void>();
      if (this.#halt && !reader.answered && !reader.isWaiting) await this.#interrupt();
      await inGrace(Promise.race([cli.requestUsage(), cli.exited]));
    } while (!reader.answered && !this.#halt && cli.isRunning);
  }

  /** Unlike a signal, this leaves it able to say what it has spent. */
  async #interrupt(): Promise<void> {
    const cli = this.#cli;
    void cli.request("interrupt", { cancel_queued: true });
    await inGrace(Promise.race([this.#over.promise, cli.exited]));
  }

  #stop(outcome: Outcome): void {
    this.#halt ??= outcome;
    this.#halted.resolve();
  }

  #receive(message: CliMessage): void {
    const { reader } = this;
    const { activity } = this.around;
    const hadBegun = reader.session !== undefined;
    for (const progress of reader.read(message)) activity.report(this.#halt ? asStopped(progress) : progress);
    if (message.type === "control_response") return;
    if (!hadBegun && message.type === "system" && message.subtype === "init") this.#checkTools(message.tools);
    if (message.type === "control_request") void this.#answer(message.request_id, message.request);
    if (message.type === "stream_event" && message.event.type === "message_stop") activity.endText();
    if (mayFollowResponse(message)) void this.#pollUsage();
    if (reader.keyRefused) this.#stop(BAD_KEY);
    if (reader.over) this.#over.resolve();
    this.#watch(message.type === "system" && message.subtype === "api_retry" ? message.retry_delay_ms : 0);
  }

  #hear(line: string): void {
    this.around.context.write("stderr", `${line}\n`);
    if (line.trim() && this.#noise.push(line) > KEPT_NOISE_LINES) this.#noise.shift();
  }

  /** One request at a time, and one more if it was wanted meanwhile. */
  async #pollUsage(): Promise<void> {
    if (this.#usageWanted++ > 0) return;
    for (let served = 0; served < this.#usageWanted;) {
      served = this.#usageWanted;
      await this.#cli.requestUsage();
    }
    this.#usageWanted = 0;
  }

  async #answer(id: string, request: ToolRequest | HookRequest): Promise<void> {
    const { context, secrets, withheld = [] } = this.around;
    if (request.subtype === "hook_callback") return this.#cli.respond(id, withhold(request, withheld, secrets.mask));
    if (request.subtype !== "can_use_tool") return this.#cli.decline(id);
    if (!context.ask) this.#stop(nobodyToAsk(request, this.task.allow, secrets.mask));
    if (!context.ask || this.#halt) {
      return this.#cli.respond(id, { behavior: "deny", message: "Nobody is here to ask.", interrupt: true });
    }
    this.#openQuestions++;
    const answer = await context.ask(questionFor(request));
    this.#openQuestions--;
    if (answer.decision !== "approve") this.reader.noteRefusal(request.tool_use_id, answer.note);
    this.#cli.respond(id, responseTo(request, answer));
  }

  /** Starts the wait for its next word anew. */
  #watch(announcedMs = 0): void {
    clearTimeout(this.#watchdog);
    const waitMs = this.reader.answered ? AFTER_ANSWER_MS : this.#stallMs + announcedMs;
    this.#watchdog = setTimeout(() => {
      if (this.reader.answered) return this.#over.resolve();
      if (this.#openQuestions > 0 || this.reader.isRunningTool) return this.#watch();
      const [awaited] = this.reader.isWaiting ? this.reader.neededCommands : [];
      const cause =
        awaited === undefined
          ? `Claude Code stalled: it sent nothing for ${formatDuration(waitMs)}; check the connection`
          : `Claude waited ${formatDuration(waitMs)} for ${oneLine(this.around.secrets.mask(awaited))}; give a server a background cell`;
      this.#stop(failure("stalled", `${cause}, or raise LANEBOOK_CLAUDE_STALL_SECONDS`));
    }, waitMs);
  }
}

/** The CLI tells the model of every call that we cut short that the user rejected it, which would mislead a reader. */
function asStopped(progress: Progress): Progress {
  if (progress.type !== "agent" || progress.event.type !== "tool-result" || !progress.event.isError) return progress;
  return { ...progress, event: { ...progress.event, text: "stopped" } };
}

function mayFollowResponse(message: CliMessage): boolean {
  if (message.type === "stream_event") return message.event.type === "message_stop";
  if (message.type === "system") return message.subtype === "task_notification";
  return (message.type === "assistant" || message.type === "user") && message.agent_id !== undefined;
}
