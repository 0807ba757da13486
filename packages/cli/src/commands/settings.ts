import {
  chooseSetting,
  defaultHome,
  readSettings,
  SETTING_NAMES,
  type SettingName,
  settingNamed,
} from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { print, printError, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";
import { refuseInsideCell } from "../running/approvals.ts";

interface SettingsOptions {
  unset?: boolean;
  json?: boolean;
}

const UNSET: Record<SettingName, string> = {
  claude: "claude on PATH",
  defaultModel: "Claude Code chooses",
  retentionDays: "history is kept until you prune it",
  issueTracker: "the package's bugs address, if it has one",
};

export async function settings(
  given: string | undefined,
  value: string | undefined,
  { unset, json }: SettingsOptions,
): Promise<Ending> {
  if (unset && (given === undefined || value !== undefined))
    return refuse("usage", "--unset takes a setting's name, and no value", 'See "lanebook settings --help".');
  if (given === undefined) return list(json);
  const name = settingNamed(given);
  if (isRefusal(name)) return name;
  const text = unset ? "" : value;
  const read =
    text === undefined
      ? readSettings(defaultHome())
      : (refuseInsideCell("settings NAME VALUE", "settings are for a person to choose") ??
        (await chooseSetting(defaultHome(), name, text, process.cwd())));
  if (isRefusal(read)) return read;
  const now = read.settings[name];
  if (json) printJson({ [name]: now ?? null });
  else if (text !== undefined) print(inertLine(now === undefined ? `${name} is not set.` : `${name} is ${now}.`));
  else if (now !== undefined) print(inertLine(String(now)));
  if (name === "claude") noteOverride();
  return EXIT.succeeded;
}

function list(json: boolean | undefined): Ending {
  const read = readSettings(defaultHome());
  if (isRefusal(read)) return read;
  const { dim } = styleFor(process.stdout);
  const values = SETTING_NAMES.map((name) => [name, read.settings[name] ?? null] as const);
  const rows = values.map(([name, value]) => [
    name,
    value === null ? dim(`not set: ${UNSET[name]}`) : inertLine(String(value)),
  ]);
  if (json) printJson(Object.fromEntries(values));
  else print(table(["SETTING", "VALUE"], rows, dim));
  noteOverride();
  return EXIT.succeeded;
}

function noteOverride(): void {
  const { LANEBOOK_CLAUDE } = process.env;
  if (LANEBOOK_CLAUDE)
    printError(inertLine(`LANEBOOK_CLAUDE is ${LANEBOOK_CLAUDE}, and wins over the claude setting.`));
}
