import {
  type AiTask,
  answerSchema,
  finalFailure,
  judge,
  onlyReads,
  type Outcome,
  OVER_BUDGET,
  type Shape,
} from "@lanebook/engine";
import { stayOf } from "../runners/company.ts";
import type { AttemptContext, Runner, RunPlace } from "../runners/runner.ts";
import { Activity } from "./activity.ts";
import { checkAnswer } from "./answer-check.ts";
import { changesBy, editsIn } from "./changes.ts";
import { Conversation } from "./conversation.ts";
import { agentOf, readSchema } from "./files.ts";
import { type Call, flagsFor } from "./flags.ts";
import { isTooOld, versionOf } from "./inspect.ts";
import { findClaude } from "./installation.ts";
import { modelOf } from "./model.ts";
import type { Launch } from "./process.ts";
import { Snapshot } from "./snapshot.ts";

/** Only such a prompt needs a version that can be told to take it as text. */
const MAY_BE_OBEYED = /^\s*\/|(?<!\w)@\S/;

const WITHHELD_KEY = finalFailure(
  "signed-out",
  "Claude Code is not logged in, since ANTHROPIC_API_KEY is one of the run's secrets; add secrets=ANTHROPIC_API_KEY to this cell",
);

/** Runs AI cells through the user's own Claude Code, so that their login, settings, skills and MCP servers apply. */
export function createClaudeRunner(place: RunPlace): Runner<AiTask> {
  return {
    async run(task, context) {
      const prepared = await prepare(task, place, context);
      if (context.signal.aborted) return { status: "stopped" };
      return "status" in prepared ? prepared : attempt(task, prepared, place, context);
    },
  };
}

interface Prepared {
  launch: Launch;
  shape: Shape;
  /** The secrets for whose sake it may not read `.env`. */
  withheld?: string[];
}

async function prepare(task: AiTask, place: RunPlace, context: AttemptContext): Promise<Prepared | Outcome> {
  if (task.prompt.trim() === "") return finalFailure("empty-prompt", "its prompt is empty");
  if (task.budgetUsd !== undefined && task.budgetUsd <= 0) return OVER_BUDGET;
  const claude = findClaude(place.home);
  if ("problems" in claude) return finalFailure("claude-missing", claude.problems.map(inOneLine).join(" "));

  const env = environment(task, place);
  const version = MAY_BE_OBEYED.test(task.prompt) ? await versionOf(claude.executable, env) : undefined;
  if (version !== undefined && isTooOld(version)) {
    const risk = "would take the @ or / in this prompt for a file to attach or a command to run";
    return finalFailure("claude-too-old", `Claude Code ${version} ${risk}; run \`claude update\``);
  }

  const found = await agentOf(task, context.cwd, place.project);
  if ("problem" in found) return finalFailure("unknown-agent", inOneLine(found.problem));
  const read = await readSchema(task.schema, place.project);
  if ("status" in read) return read;

  const shape: Shape = { outputs: task.outputs, critic: task.critic, schema: read.schema };
  const { agent } = found;
  const onDisk = place.secrets.withheldOnDisk(task.secrets);
  const call: Call = {
    ...task,
    schema: answerSchema(shape),
    unreadable: onDisk?.file,
    model: modelOf(task, agent, task.defaultModel ?? claude.defaultModel),
    // The CLI applies these three only to an agent that runs as a subagent.
    effort: task.effort ?? agent?.effort,
    "max-turns": task["max-turns"] ?? agent?.["max-turns"],
    permissions: task.permissions ?? agent?.permissions,
  };
  const { flags, warnings } = flagsFor(call);
  for (const message of warnings) context.emit({ type: "warning", message });
  return { shape, withheld: onDisk?.names, launch: { executable: claude.executable, flags, cwd: context.cwd, env } };
}

const inOneLine = ({ message, fix }: { message: string; fix: string }): string => `${message}. ${fix}`;

function environment(task: AiTask, place: RunPlace): NodeJS.ProcessEnv {
  return {
    ...place.secrets.environment(process.env, task.secrets),
    // Set when Claude Code started Lanebook. With it, some versions refuse to start.
    CLAUDECODE: undefined,
    ...task.env,
    CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1",
    LANEBOOK_RUN: place.run,
    LANEBOOK_CELL: task.cell,
  };
}

async function attempt(
  task: AiTask,
  { launch, shape, withheld }: Prepared,
  place: RunPlace,
  context: AttemptContext,
): Promise<Outcome> {
  const { secrets } = place;
  const activity = new Activity(context, secrets);
  const snapshot = new Snapshot(launch.cwd, launch.env);
  const conversation = new Conversation(task, launch, { context, activity, secrets, withheld });
  const { reader } = conversation;
  const stay = stayOf(place, task);
  if (stay) stay.edits = () => editsIn([...reader.calls.values()], launch.cwd);
  const taken = onlyReads(task.tools) ? Promise.resolve() : snapshot.take(context.signal);
  try {
    await conversation.hold(taken);
    const ended = conversation.end();
    // Once it has answered it changes no more, so the files are compared while it exits.
    if (!reader.answered) await ended;
    const compared = changesBy([...reader.calls.values()], snapshot, launch.cwd, stay?.company);
    const [ending, changes] = await Promise.all([ended, compared]);
    activity.endText();
    if (reader.session) activity.report({ type: "usage", usage: reader.finalUsage() });
    for (const report of changes) activity.report(report);
    const { outcome, warnings } = judge(
      reader,
      { ...shape, allow: task.allow, budgetUsd: task.budgetUsd, withheld },
      { ...ending, checkedAnswer: await checkAnswer(shape, reader.uncheckedAnswer), mask: secrets.mask },
    );
    for (const message of warnings) activity.report({ type: "warning", message });
    const keyIsSecret = secrets.declared.get("ANTHROPIC_API_KEY") !== undefined;
    return outcome.reason?.code === "signed-out" && keyIsSecret ? WITHHELD_KEY : outcome;
  } finally {
    activity.close();
    await taken;
    snapshot.dispose();
  }
}
