import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Refusal } from "../runs/requests.ts";
import { withFileLock } from "../store/file-lock.ts";
import { ensureHome } from "../store/home.ts";
import { refusal } from "./refusal.ts";

export interface Settings {
  /** The Claude Code executable. `LANEBOOK_CLAUDE` wins over it. */
  claude?: string;
  /** For AI cells that name none. */
  defaultModel?: string;
  /** The age at which a kernel removes a run, as does `prune` when it is given no limit. */
  retentionDays?: number;
  /** Absolute paths, the latest first. */
  recentProjects?: string[];
  /** The address at which to report a fault in Lanebook. */
  issueTracker?: string;
}

const RECENT_PROJECTS = 12;

const isText = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

export const RULES: Record<keyof Settings, [expected: string, holds: (value: unknown) => boolean]> = {
  claude: ["the name or path of a program", isText],
  defaultModel: ["a model's name", (value) => isText(value) && /^[^\s-]\S*$/.test(value)],
  retentionDays: ["a number of days above 0", (value) => Number.isFinite(value) && Number(value) > 0],
  recentProjects: ["a list of paths", (value) => Array.isArray(value) && value.every(isText)],
  issueTracker: ["an http or https address", (value) => isText(value) && /^https?:/.test(value) && URL.canParse(value)],
};

export function settingsFile(home: string): string {
  return join(home, "settings.json");
}

/** A file that cannot be understood is refused, since defaults could run another program or model than was meant. */
export function readSettings(home: string): { settings: Settings } | Refusal {
  return readWith(home, {});
}

/** `changed` goes in before the check, so that it can put a bad setting right. */
function readWith(home: string, changed: Settings): { settings: Settings } | Refusal {
  const file = settingsFile(home);
  try {
    const text = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
    return checked(JSON.parse(text || "{}"), changed, file);
  } catch (error) {
    return refusal("bad-settings", `cannot read ${file} (${(error as Error).message})`, "Correct or remove the file.");
  }
}

/** `undefined` removes a setting. Keys that this version does not know are kept. */
export async function updateSettings(
  home: string,
  change: Settings | ((settings: Settings) => Settings),
): Promise<{ settings: Settings } | Refusal> {
  const { default: writeFile } = await import("write-file-atomic");
  return withFileLock(join(ensureHome(home), "settings.lock"), undefined, async () => {
    const before = typeof change === "function" ? readSettings(home) : { settings: {} };
    if ("problems" in before) return before;
    const after = readWith(home, typeof change === "function" ? change(before.settings) : change);
    if ("problems" in after) return after;
    await writeFile(settingsFile(home), `${JSON.stringify(after.settings, undefined, 2)}\n`, { mode: 0o600 });
    return after;
  });
}

export function rememberProject(home: string, project: string): Promise<{ settings: Settings } | Refusal> {
  return updateSettings(home, ({ recentProjects = [] }) => ({
    recentProjects: [...new Set([project, ...recentProjects])].slice(0, RECENT_PROJECTS),
  }));
}

export function forgetProject(home: string, project: string): Promise<{ settings: Settings } | Refusal> {
  return updateSettings(home, ({ recentProjects }) => ({
    recentProjects: recentProjects?.filter((path) => path !== project),
  }));
}

function checked(value: unknown, changed: Settings, file: string): { settings: Settings } | Refusal {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return refusal("bad-settings", `${file} must hold a JSON object`, "Correct or remove the file.");
  }
  const settings: Record<string, unknown> = Object.fromEntries(
    Object.entries({ ...value, ...changed }).filter(([, set]) => set !== undefined && set !== null),
  );
  const problems = Object.entries(RULES).flatMap(([name, [expected, holds]]) =>
    name in settings && !holds(settings[name])
      ? refusal("bad-settings", `${name} in ${file} must be ${expected}`, "Correct or remove that setting.").problems
      : [],
  );
  return problems.length > 0 ? { problems } : { settings };
}
