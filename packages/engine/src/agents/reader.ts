import type { Progress } from "../run/task.ts";
import { type BackgroundCommand, neededAmong } from "./background.ts";
import type { AgentEvent, Usage } from "./events.ts";
import { MainText } from "./main-text.ts";
import type * as Cli from "./messages.ts";
import { Meter } from "./meter.ts";

export interface CallRecord {
  tool: string;
  input: unknown;
  ended?: "done" | "error";
  /** The CLI asked about it, and suggested these rules. */
  suggestions?: Cli.ToolRequest["permission_suggestions"];
  denied?: boolean;
  /** What denied it without asking, such as "hook" or "rule". */
  deniedBy?: string;
  /** A person said no to it: flatly, or with a note on what to do instead. */
  refusal?: "flat" | "with-note";
  /** The text of the file that it edited, from before. */
  original?: string;
}

export interface SubagentRecord {
  description: string;
  prompt?: string;
  ended?: Pick<Cli.TaskEnded, "status" | "summary">;
}

const asProgress = (event: AgentEvent): Progress => ({ type: "agent", event });

function textOf(content: Cli.ContentBlock["content"] = ""): string {
  return typeof content === "string" ? content : content.map(({ type, text }) => text ?? `[${type}]`).join("\n");
}

/** Turns the messages of one Claude Code process into our events, and keeps what `judge` needs for the outcome. */
export class StreamReader {
  session?: string;
  /** One call can give several. Only the last counts. */
  result?: Cli.ResultMessage;
  /** The kind of the error that ended the main agent's last turn. */
  errorKind?: string;
  keyRefused = false;
  limitReached = false;
  /** Both in the order in which they started. */
  readonly calls = new Map<string, CallRecord>();
  readonly subagents = new Map<string, SubagentRecord>();
  /** The commands that run in the background, by task id. The CLI calls itself idle without waiting for them. */
  readonly runningCommands = new Map<string, BackgroundCommand>();
  /** The main agent's latest response ended its turn, and no subagent has reported since. */
  concluded = false;
  readonly text = new MainText();
  readonly #meter: Meter;
  /** Those that were stopped since Claude's latest response began, which it therefore takes to be running. */
  #stoppedCommands: BackgroundCommand[] = [];
  #state?: string;
  #inTurn = false;
  #keyIsFixed = false;
  #unreported = false;

  /** `earlierUsd` is the running total of the conversation that this one forks. */
  constructor(earlierUsd = 0) {
    this.#meter = new Meter(earlierUsd);
  }

  get runningSubagents(): string[] {
    return [...this.subagents].filter(([, { ended }]) => !ended).map(([id]) => id);
  }

  /** A tool may be silent for as long as it runs. An open `Agent` call only waits for more responses. */
  get isRunningTool(): boolean {
    return [...this.calls.values()].some(({ tool, ended }) => !ended && tool !== "Agent");
  }

  /** The background commands whose results Claude still needs. */
  get neededCommands(): string[] {
    return neededAmong([...this.runningCommands.values(), ...this.#stoppedCommands], this.calls);
  }

  /** Claude has ended its turn to wait for those commands, as the CLI tells it to. Their end wakes it. */
  get isWaiting(): boolean {
    const { terminal_reason, is_error, structured_output } = this.result ?? {};
    const isPause = terminal_reason === "completed" && !is_error && structured_output === undefined;
    return isPause && this.#isAtRest && this.neededCommands.length > 0;
  }

  /** It has given a result, and nothing is left that could lead to another. */
  get answered(): boolean {
    return this.#isAtRest && !this.isWaiting;
  }

  get #isAtRest(): boolean {
    return this.result !== undefined && !this.#inTurn && this.runningSubagents.length === 0;
  }

  /** A subagent's report can wake the main agent just after a result, which only the CLI's own state rules out. */
  get over(): boolean {
    return this.#state === undefined ? this.answered : this.#state === "idle" && this.answered;
  }

  /** The structured answer in the response that broke the budget. The CLI stops before it checks that. */
  get uncheckedAnswer(): unknown {
    if (this.result?.subtype !== "error_max_budget_usd" || !this.answered) return undefined;
    const [open, ...others] = [...this.calls.values()].filter(({ ended }) => !ended);
    return open?.tool === "StructuredOutput" && others.length === 0 ? open.input : undefined;
  }

  get totalUsd(): number {
    return this.#meter.totalUsd;
  }

  /** What was spent, if the stream ends here. */
  finalUsage(): Usage {
    const usage = this.#meter.usage();
    // Older versions count nothing for a response that was interrupted.
    const uncounted = usage.costUsd === 0 && this.text.hasBegun;
    return { ...usage, ...((this.#unreported || uncounted) && { incomplete: true }) };
  }

  noteRefusal(id: string, note: string | undefined): void {
    const call = this.calls.get(id);
    if (call) call.refusal = note ? "with-note" : "flat";
  }

  read(message: Cli.CliMessage): Progress[] {
    switch (message.type) {
      case "stream_event":
        this.#unreported = true;
        if (message.event.type === "message_start") {
          this.concluded = false;
          this.#stoppedCommands = [];
        }
        if (message.event.delta?.stop_reason === "end_turn") this.concluded = true;
        return this.text.readPiece(message).map(asProgress);
      case "assistant":
        return this.#readAssistant(message).map(asProgress);
      case "user":
        return this.#readToolResults(message).map(asProgress);
      case "system":
        return this.#readSystem(message);
      case "result":
        return this.#readResult(message);
      case "control_response":
        return this.#readUsage(message.response);
      case "control_request": {
        if (message.request.subtype !== "can_use_tool") return [];
        const call = this.calls.get(message.request.tool_use_id);
        if (call) call.suggestions = message.request.permission_suggestions;
        return [];
      }
      case "rate_limit_event":
        this.limitReached = message.rate_limit_info.status === "rejected";
        return [];
      default:
        return [];
    }
  }

  #readAssistant(assistant: Cli.AssistantMessage): AgentEvent[] {
    const { message, agent_id: agent, error } = assistant;
    if (agent === undefined) this.errorKind = error;
    if (error) return [];
    this.#unreported = true;
    return message.content.flatMap(({ type, text, id = "", name: tool = "", input }): AgentEvent[] => {
      if (type === "text" && text) {
        return agent ? [{ type: "text", agent, message: message.id, text }] : this.text.readBlock(assistant, text);
      }
      if (type !== "tool_use") return [];
      this.calls.set(id, { tool, input });
      return [{ type: "tool-call", agent, message: message.id, id, tool, input }];
    });
  }

  #readToolResults({ message: { content }, ...user }: Cli.UserMessage): AgentEvent[] {
    const { agent_id: agent, tool_use_result: details, tool_result_meta: metas } = user;
    if (typeof content === "string") return [];
    return content.flatMap(({ tool_use_id: id = "", content, is_error: isError = false }): AgentEvent[] => {
      const call = this.calls.get(id);
      if (!call) return [];
      call.ended = isError ? "error" : "done";
      call.deniedBy = metas?.find((meta) => meta.id === id)?.refused_by;
      call.original = details?.type === "create" ? "" : (details?.originalFile ?? undefined);
      return [{ type: "tool-result", agent, id, text: textOf(content), isError }];
    });
  }

  #readSystem(message: Cli.SystemMessage): Progress[] {
    switch (message.subtype) {
      case "init": {
        this.#inTurn = this.#unreported = true;
        if (this.session) return [];
        const { session_id: id, model, claude_code_version: version, apiKeySource } = message;
        this.session = id;
        this.#keyIsFixed = apiKeySource === "ANTHROPIC_API_KEY";
        return [asProgress({ type: "session", id, model, version })];
      }
      case "session_state_changed":
        this.#state = message.state;
        if (message.state === "idle") this.#inTurn = false;
        return [];
      case "model_fallback":
        return [
          {
            type: "warning",
            message: `Claude Code switched from ${message.original_model} to ${message.fallback_model}`,
          },
        ];
      case "api_retry":
        return [asProgress(this.#readRetry(message))];
      case "task_started":
        return this.#startSubagent(message).map(asProgress);
      case "task_notification":
        return this.#endSubagent(message).map(asProgress);
      default:
        return [];
    }
  }

  #readRetry({ attempt, max_retries, retry_delay_ms, error_status, error }: Cli.ApiRetry): AgentEvent {
    // A login or a key helper renews its token after one refusal. A key in the environment stays wrong.
    if (error_status === 401 && (this.#keyIsFixed || attempt > 1)) this.keyRefused = true;
    const cause = error_status === null ? "no connection" : `${error_status} ${error.replaceAll("_", " ")}`;
    return { type: "api-retry", attempt, of: max_retries, delayMs: retry_delay_ms, error: cause };
  }

  #startSubagent(task: Cli.TaskStarted): AgentEvent[] {
    const { task_id: id, subagent_type: agentType, description, prompt } = task;
    if (agentType === undefined) {
      this.runningCommands.set(id, { description, call: task.tool_use_id });
      return [];
    }
    this.subagents.set(id, { description, prompt });
    const origin = { call: task.tool_use_id, agent: task.parent_task_id, background: task.is_backgrounded ?? false };
    return [{ type: "subagent-started", id, agentType, description, ...origin }];
  }

  #endSubagent({ task_id: id, status, summary = "" }: Cli.TaskEnded): AgentEvent[] {
    const command = this.runningCommands.get(id);
    if (command && status === "stopped") this.#stoppedCommands.push(command);
    else if (command && this.isWaiting) this.#inTurn = true;
    this.runningCommands.delete(id);
    const subagent = this.subagents.get(id);
    if (!subagent) return [];
    subagent.ended = { status, summary };
    // Its report wakes the main agent, whose earlier answer is then out of date.
    if (status !== "stopped") this.#inTurn = true;
    this.concluded = false;
    return [{ type: "subagent-ended", id, status, summary }];
  }

  #readResult(result: Cli.ResultMessage): Progress[] {
    this.result = result;
    this.#inTurn = false;
    for (const { tool_use_id: id, tool_name: tool, tool_input: input } of result.permission_denials ?? []) {
      this.calls.set(id, { ...this.calls.get(id), tool, input, denied: true });
    }
    return this.#record(result.total_cost_usd, result.modelUsage ?? {});
  }

  #readUsage({ response }: Cli.ControlResponse): Progress[] {
    if (!response?.session) return [];
    const { total_cost_usd: usd, model_usage: models } = response.session;
    if (this.session) return this.#record(usd, models);
    this.#meter.startAt({ usd, models });
    return [];
  }

  #record(usd: number, models: Record<string, Cli.CliModelUsage>): Progress[] {
    if (this.#isAtRest) this.#unreported = false;
    return this.#meter.record({ usd, models }) ? [{ type: "usage", usage: this.#meter.usage() }] : [];
  }
}
