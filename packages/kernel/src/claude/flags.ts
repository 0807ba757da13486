import { realpathSync } from "node:fs";
import type { AiTask } from "@lanebook/engine";

const PROTOCOL = [
  "--print",
  "--verbose",
  "--input-format=stream-json",
  "--output-format=stream-json",
  "--include-partial-messages",
  "--forward-subagent-text",
  "--permission-prompt-tool=stdio",
];

/** Claude 3, and Claude 4 up to 4.6. Later models, which every alias stands for, answer a temperature with an error. */
const OLDER_MODEL = /claude-(3|(opus|sonnet|haiku)-4(?![-.]([7-9]|\d\d)\b))/;

/** `Workflow`'s agents report in a way that we do not read, and the others put work off until the cell has ended. */
const UNSEEN_WORK = ["Workflow", "ScheduleWakeup", "CronCreate"];

const LEAST_THINKING_TOKENS = 1024;

export interface Call extends Omit<AiTask, "schema"> {
  schema?: object;
  /** Claude reads the project's other files without asking. */
  unreadable?: string;
}

/** The CLI's arguments. Each value is joined to its flag, so that none can be read as another flag. */
export function flagsFor(call: Call): { flags: string[]; warnings: string[] } {
  const { env, warnings } = requestSettings(call);
  const permissions = call.permissions ?? "default";
  const withheld = [
    ...UNSEEN_WORK.filter((tool) => !call.tools?.includes(tool) && !call.allow?.includes(tool)),
    // `--tools` covers only the built-in ones.
    ...(call.tools?.length === 0 && !call.allow?.length ? ["mcp__*"] : []),
    // The plan is then the cell's answer, and carrying it out is another cell's job.
    ...(permissions === "plan" ? ["ExitPlanMode"] : []),
  ];
  const rules = {
    // Stored outputs are outside the project.
    allow: call.files?.length ? call.files.flatMap(rulesToRead) : undefined,
    deny: call.unreadable === undefined ? undefined : rulesToRead(call.unreadable),
  };
  const settings = JSON.stringify({
    // The project's own settings would win over the environment, but not over these.
    env: Object.keys(env).length > 0 ? env : undefined,
    permissions: rules.allow || rules.deny ? rules : undefined,
    // With it, a model decides which commands a planning cell may run, and nobody is asked.
    useAutoModeDuringPlan: permissions === "plan" ? false : undefined,
  });
  const values = {
    "permission-mode": permissions,
    model: call.model,
    agent: call.agent,
    effort: call.effort,
    "max-turns": call["max-turns"],
    "max-budget-usd": call.budgetUsd,
    tools: call.tools?.join(","),
    allowedTools: call.allow?.join(",") || undefined,
    disallowedTools: withheld.join(",") || undefined,
    "json-schema": call.schema && JSON.stringify(call.schema),
    resume: call.fork?.id,
    // Otherwise a fork keeps the system prompt that its conversation began with, whatever its agent.
    "system-prompt-snapshot": call.fork && call.agent !== undefined ? "off" : undefined,
    settings: settings === "{}" ? undefined : settings,
  };
  const given = Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
  return { flags: [...PROTOCOL, ...given, ...(call.fork ? ["--fork-session"] : [])], warnings };
}

/** A rule is a pattern, and must match both ends of a link. */
function rulesToRead(file: string): string[] {
  return [...new Set([file, realpathSync(file)])].map((path) => `Read(/${path.replaceAll(/[*?[\]()\\]/g, "\\$&")})`);
}

function requestSettings({ model, temperature, "max-tokens": maxTokens }: Call) {
  const env: Record<string, string> = {};
  const warnings: string[] = [];
  const isOlder = model !== undefined && OLDER_MODEL.test(model);
  if (maxTokens !== undefined) env.CLAUDE_CODE_MAX_OUTPUT_TOKENS = String(maxTokens);
  if (temperature !== undefined && isOlder) env.CLAUDE_CODE_EXTRA_BODY = JSON.stringify({ temperature });
  if (temperature !== undefined && !isOlder) {
    warnings.push(`temperature was dropped, since ${model ?? "the default model"} refuses it; use effort instead`);
  }
  // These models cannot think under a temperature, nor under a limit that leaves no room for it.
  if (isOlder && (temperature !== undefined || (maxTokens ?? Infinity) <= LEAST_THINKING_TOKENS)) {
    env.MAX_THINKING_TOKENS = "0";
  }
  return { env, warnings };
}
