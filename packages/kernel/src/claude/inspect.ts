import { execFile } from "node:child_process";
import type { Refusal } from "../runs/requests.ts";
import { findClaude } from "./installation.ts";

/** Older versions would expand `@path` and run `/command` in a prompt, whatever we say. */
export const OLDEST_CLAUDE = "2.1.248";

const PATIENCE_MS = 20_000;

export interface ClaudeStatus {
  executable: string;
  /** Absent if the program did not answer as Claude Code does. */
  version?: string;
  /** It has credentials. Only a paid request could tell whether they are valid. */
  loggedIn?: boolean;
  authMethod?: string;
}

export function isTooOld(version: string): boolean {
  const rank = (text: string): number => text.split(".", 3).reduce((total, part) => total * 1e5 + parseInt(part), 0);
  return rank(version) < rank(OLDEST_CLAUDE);
}

/** The exit status is ignored: being logged out is an answer too, though it comes with 1. */
function ask(executable: string, args: string[], env?: NodeJS.ProcessEnv): Promise<string> {
  return new Promise((resolve) => {
    execFile(executable, args, { env, timeout: PATIENCE_MS }, (_, stdout) => resolve(stdout)).stdin?.end();
  });
}

export async function versionOf(executable: string, env?: NodeJS.ProcessEnv): Promise<string | undefined> {
  return /(\d+\.\d+\.\d+)\S* \(Claude Code\)/.exec(await ask(executable, ["--version"], env))?.[1];
}

/** Asks the user's Claude Code about itself, without calling a model. */
export async function inspectClaude(home: string): Promise<ClaudeStatus | Refusal> {
  const found = findClaude(home);
  if ("problems" in found) return found;
  const { executable } = found;
  const version = await versionOf(executable);
  // A version without this command would take its words for a prompt.
  if (version === undefined || isTooOld(version)) return { executable, version };
  try {
    const { loggedIn, authMethod } = JSON.parse(await ask(executable, ["auth", "status", "--json"]));
    return { executable, version, loggedIn, authMethod };
  } catch {
    return { executable, version };
  }
}
