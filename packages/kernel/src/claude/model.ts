import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { AiTask } from "@lanebook/engine";
import { readSettings } from "../project/settings.ts";
import { agentOf } from "./files.ts";

/** The model that Lanebook names, if it does not leave the choice to Claude Code. */
export function modelOf(task: AiTask, agent?: { model?: string }, defaultModel?: string): string | undefined {
  const isLeftOpen = task.agent === undefined || (agent !== undefined && (agent.model ?? "inherit") === "inherit");
  return task.model ?? (isLeftOpen ? defaultModel : agent?.model);
}

/** The model that Claude Code's own settings choose for a task that names none, as after `/model`. */
export async function modelLeftToClaude(task: AiTask, cwd: string, home: string): Promise<string | undefined> {
  const [found, read] = [await agentOf(task, cwd, cwd), readSettings(home)];
  const agent = "problem" in found ? undefined : found.agent;
  if (modelOf(task, agent, "settings" in read ? read.settings.defaultModel : undefined)) return undefined;

  const env = { ...process.env, ...task.env };
  const files = [
    join(cwd, ".claude", "settings.local.json"),
    join(cwd, ".claude", "settings.json"),
    join(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json"),
  ];
  const settings = await Promise.all(files.map(readClaudeSettings));
  const choices = [...settings.map((one) => one.env?.ANTHROPIC_MODEL), env.ANTHROPIC_MODEL];
  return [...choices, ...settings.map(({ model }) => model)].find(Boolean);
}

/** Claude Code too passes over a file that is missing or broken. */
async function readClaudeSettings(path: string): Promise<{ model?: string; env?: NodeJS.ProcessEnv }> {
  try {
    return Object(JSON.parse((await readFile(path, "utf8")).trim()));
  } catch {
    return {};
  }
}
