import { resolve } from "node:path";
import { nearest } from "@lanebook/document";
import type { Refusal } from "../runs/requests.ts";
import { expandHome } from "../store/home.ts";
import { findProgram } from "./programs.ts";
import { refusal } from "./refusal.ts";
import { RULES, type Settings, updateSettings } from "./settings.ts";

/** The settings that a person chooses. Lanebook keeps the others itself. */
export const SETTING_NAMES = ["claude", "defaultModel", "retentionDays", "issueTracker"] as const;
export type SettingName = (typeof SETTING_NAMES)[number];

/** `default-model` names `defaultModel` too. */
export function settingNamed(given: string): SettingName | Refusal {
  const name = SETTING_NAMES.find((each) => each.toLowerCase() === given.replace(/[-_]/g, "").toLowerCase());
  if (name) return name;
  const meant = nearest(given, SETTING_NAMES);
  const fix = meant ? `Did you mean ${meant}?` : `The settings are ${SETTING_NAMES.join(", ")}.`;
  return refusal("unknown-setting", `there is no setting "${given}"`, fix);
}

/** Sets it from what a person typed. Empty text removes it. A relative path starts at `cwd`. */
export async function chooseSetting(
  home: string,
  name: SettingName,
  typed: string,
  cwd: string,
): Promise<{ settings: Settings } | Refusal> {
  const text = typed.trim();
  if (text === "") return updateSettings(home, { [name]: undefined });
  const value = valueOf(name, text, cwd);
  const [expected, holds] = RULES[name];
  if (!holds(value)) return refusal("bad-value", `"${text}" is not ${expected}`, "Correct it, or remove the setting.");
  if (name === "claude" && !findProgram(String(value))) {
    return refusal("bad-value", `there is no program ${value}`, "Give the path of Claude Code's executable.");
  }
  return updateSettings(home, { [name]: value });
}

function valueOf(name: SettingName, text: string, cwd: string): string | number {
  if (name === "retentionDays") return Number(/^(\d+(?:\.\d+)?) ?(?:d|days?)?$/i.exec(text)?.[1]);
  // The setting serves every project, so a path must not depend on where Lanebook starts.
  return name === "claude" && text.includes("/") ? resolve(cwd, expandHome(text)) : text;
}
