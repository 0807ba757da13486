import { findProgram } from "../project/programs.ts";
import { refusal } from "../project/refusal.ts";
import { readSettings } from "../project/settings.ts";
import type { Refusal } from "../runs/requests.ts";

export interface Installation {
  /** Absolute. */
  executable: string;
  defaultModel?: string;
}

/** The user's own Claude Code. `home` is the store's folder. */
export function findClaude(home: string): Installation | Refusal {
  const read = readSettings(home);
  if ("problems" in read) return read;
  const { claude, defaultModel } = read.settings;
  const name = process.env.LANEBOOK_CLAUDE || claude || "claude";
  const executable = findProgram(name);
  if (executable) return { executable, defaultModel };
  return refusal(
    "claude-missing",
    `Claude Code was not found: there is no program ${name}${name.includes("/") ? "" : " on PATH"}`,
    "Install it with `npm install -g @anthropic-ai/claude-code`, or set LANEBOOK_CLAUDE to its path.",
  );
}
