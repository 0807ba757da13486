import type { AiTask, Outcome } from "../run/task.ts";
import {
  BAD_KEY,
  explainError,
  failure,
  finalFailure,
  OVER_BUDGET,
  parkedAtLimit,
  stoppedByHook,
  USAGE_LIMIT,
} from "./failures.ts";
import type { CallRecord, StreamReader, SubagentRecord } from "./reader.ts";
import { answerSchema, readAnswer, type Shape } from "./schema.ts";
import { allowOption, changesThings, EDIT_TOOLS, isActing, oneLine, onlyLooks, toolSubject } from "./tools.ts";

/** How the process ended, beside what its stream says. */
export interface Ending {
  /** Why we stopped it, if we did. */
  halt?: Outcome;
  /** Such as "exited with 1". */
  exit: string;
  stderr: string;
  /** The reader's `uncheckedAnswer`, if it fits the schema. */
  checkedAnswer?: unknown;
  /** Applied before any text is shortened, since half a secret can no longer be recognised. */
  mask(text: string): string;
}

export interface Judgement {
  outcome: Outcome;
  warnings: string[];
}

interface Request extends Shape, Pick<AiTask, "allow" | "budgetUsd"> {
  /** The secrets for whose sake it may not read `.env`. */
  withheld?: string[];
}

/** Something that Claude was refused or that failed under it, although its own turn ended well. */
interface Setback {
  what: string;
  /** Absent if Claude made up for it. */
  failure?: Outcome;
}

/** Decides how an attempt ended. Neither the exit status nor a result's "success" proves anything. */
export function judge(reader: StreamReader, request: Request, ending: Ending): Judgement {
  const setbacks = [...denials(reader, request, ending), ...subagentFailures(reader, request, ending)];
  const own = ownOutcome(reader, request, ending);
  const cause = own.status === "succeeded" ? setbacks.find((setback) => setback.failure) : undefined;
  const decided = cause?.failure ?? own;
  // An answer that was complete before a stop arrived has been paid for, so it stands.
  const outlivesStop = ending.halt?.status === "stopped" && decided.status === "succeeded";
  return {
    outcome: {
      output: own.output ?? { text: reader.text.latest },
      ...(reader.session && { session: { id: reader.session, totalUsd: reader.totalUsd } }),
      ...(ending.halt && !outlivesStop ? ending.halt : decided),
    },
    warnings:
      ending.halt && !outlivesStop ? [] : setbacks.filter((setback) => setback !== cause).map(({ what }) => what),
  };
}

function ownOutcome(reader: StreamReader, request: Request, { exit, stderr, checkedAnswer, mask }: Ending): Outcome {
  const { result } = reader;
  if (reader.keyRefused) return BAD_KEY;
  // The response that broke the budget may have been the last that was needed, and it is paid for.
  if (checkedAnswer !== undefined) return answerOutcome(reader, request, "", checkedAnswer);
  const isWhole = reader.concluded && reader.answered && reader.neededCommands.length === 0;
  if (result?.subtype === "error_max_budget_usd" && isWhole) {
    const outcome = answerOutcome(reader, request, reader.text.latest);
    if (outcome.status === "succeeded") return outcome;
  }
  // A turn that ends on the CLI's own notice of an error has failed, even where its result does not say so.
  if (result && (result.is_error || reader.errorKind)) return explainError(result, reader);
  const stopped = result && stoppedByHook(result);
  if (stopped) return stopped;
  if (!result || !reader.answered) {
    const said = stderr.trim() && `: ${oneLine(mask(stderr), 600)}`;
    const cure = stderr.includes("unknown option") ? "; run `claude update`" : "";
    return reader.session
      ? failure("claude-exited", `Claude Code ${exit} before it had finished${said}`)
      : finalFailure("claude-not-started", `Claude Code ${exit} before it began${said}${cure}`);
  }
  return answerOutcome(reader, request, reader.text.earlierPieces + (result.result ?? ""), result.structured_output);
}

function answerOutcome({ calls }: StreamReader, request: Request, text: string, structured?: unknown): Outcome {
  if (answerSchema(request)) {
    if (structured !== undefined) return { status: "succeeded", ...readAnswer(request, structured) };
    return failure("schema", "Claude answered in prose, not with the structured output that the cell asks for");
  }
  if (text.trim() === "" && ![...calls.values()].some(changesThings)) {
    return failure("no-answer", "Claude said nothing and changed nothing");
  }
  return { status: "succeeded", output: { text } };
}

function denials({ calls }: StreamReader, request: Request, { mask }: Ending): Setback[] {
  const purpose = ({ tool }: CallRecord): string => (EDIT_TOOLS.has(tool) ? "Edit" : tool);
  const all = [...calls.values()];
  return all.flatMap((call, index) => {
    if (!call.denied) return [];
    const what = `${oneLine(mask(`${call.tool} ${toolSubject(call.input)}`))} was denied`;
    const foundAnotherWay = all.slice(index + 1).some((later) => {
      if (later.ended !== "done" || (onlyLooks(later) && !onlyLooks(call))) return false;
      return purpose(later) === purpose(call) || (call.refusal && isActing(later.tool));
    });
    if (foundAnotherWay || call.refusal === "with-note") return { what };
    if (call.refusal) return { what, failure: finalFailure("denied", `${what}, and Claude found no other way`) };
    return { what, failure: finalFailure("denied", what + causeOrCure(call, request)) };
  });
}

function causeOrCure({ tool, input, suggestions, deniedBy }: CallRecord, { allow, withheld }: Request): string {
  if (withheld && /\.env\b/.test(toolSubject(input))) {
    return `, since .env holds secrets that this cell is not given; add ${withheld.join(",")} to its secrets= to permit it`;
  }
  // No `allow` outranks these.
  if (deniedBy === "hook" || deniedBy === "rule") return ` by a ${deniedBy} in Claude Code's settings`;
  if (tool === "AskUserQuestion") return "";
  return `; ${allowOption({ tool_name: tool, input, permission_suggestions: suggestions }, allow)} would permit it`;
}

function subagentFailures(reader: StreamReader, { budgetUsd }: Request, { mask }: Ending): Setback[] {
  const { costUsd, guessedUsd = 0 } = reader.finalUsage();
  const overBudget = budgetUsd !== undefined && costUsd + guessedUsd >= budgetUsd;
  const stoppedByClaude = new Set(
    [...reader.calls.values()].filter(({ tool }) => tool === "TaskStop").map(({ input }) => Object(input).task_id),
  );
  const repeats = (one: SubagentRecord, other: SubagentRecord): boolean =>
    one.ended?.status === "completed" && (one.description === other.description || one.prompt === other.prompt);
  const all = [...reader.subagents];
  return all.flatMap(([id, subagent], index) => {
    const { description, ended } = subagent;
    if (!ended || ended.status === "completed") return [];
    const how = ended.status === "failed" ? `failed: ${oneLine(mask(ended.summary ?? ""), 300)}` : "was stopped";
    const what = `the subagent "${description}" ${how}`;
    if (stoppedByClaude.has(id) || all.slice(index + 1).some(([, later]) => repeats(later, subagent))) return { what };
    if (ended.status === "failed" && USAGE_LIMIT.test(ended.summary ?? ""))
      return { what, failure: parkedAtLimit(what) };
    return { what, failure: overBudget ? OVER_BUDGET : failure("subagent-failed", what) };
  });
}
