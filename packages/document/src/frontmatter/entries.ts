import { quote, type Reporter } from "../diagnostics/reporter.ts";
import { checkValue } from "../kinds/check.ts";
import type { Span } from "../model.ts";
import type { Entry } from "../syntax/yaml.ts";
import { parseList, SHELL_NAME, SHELL_NAME_RULE } from "../values/scalars.ts";

export function textOf({ name, value }: Entry, report: Reporter): string | undefined {
  if (value.text === undefined)
    report.error("bad-value", value.span, `${quote(name)} takes one value.`, "Put it in quotes if it is text or JSON.");
  return value.text;
}

export function scalarOf<Value>(
  entry: Entry,
  type: Parameters<typeof checkValue>[0],
  report: Reporter,
): Value | undefined {
  const text = textOf(entry, report);
  if (text === undefined) return undefined;
  const checked = checkValue(type, entry.name, text);
  if ("value" in checked) return checked.value as Value;
  report.error("bad-value", entry.value.span, checked.message, checked.fix);
  return undefined;
}

export function entriesOf({ name, value }: Entry, report: Reporter): Entry[] {
  if (!value.isMap && !value.empty) {
    report.error(
      "bad-value",
      value.span,
      `${quote(name)} takes names with values.`,
      "Write an indented `name: value` on each line below it.",
    );
  }
  return value.entries();
}

/** A YAML list, or text with commas. */
export function listOf(entry: Entry, report: Reporter): { name: string; span: Span }[] {
  const { text, items, span } = entry.value;
  if (text !== undefined) return parseList(text).map((name) => ({ name, span }));
  if (!items)
    report.error("bad-value", span, `${quote(entry.name)} takes a list.`, `Write ${quote(`${entry.name}: [a, b]`)}.`);
  return (items ?? []).flatMap((value) => {
    const name = textOf({ ...entry, name: `An item of ${entry.name}`, value }, report);
    return name ? [{ name, span: value.span }] : [];
  });
}

/** Bash will not let a script have these, or gives them a meaning that would break every cell. */
const RESERVED =
  /^(?:_|BASH|BASHOPTS|BASHPID|BASH_\w+|EUID|FUNCNAME|GROUPS|IFS|LINENO|OLDPWD|PIPESTATUS|PPID|PWD|RANDOM|SECONDS|SHELLOPTS|SHLVL|UID|__lanebook\w*|__proto__)$/;

/** Inputs and variables become shell variables. */
export function checkName(name: string, span: Span, report: Reporter): boolean {
  if (!SHELL_NAME.test(name)) {
    const respelled = name.replace(/[-. ]/g, "_");
    const fix = SHELL_NAME.test(respelled) ? `Name it ${quote(respelled)}.` : SHELL_NAME_RULE;
    report.error("bad-name", span, `${quote(name)} cannot be the name of a shell variable.`, fix);
  } else if (RESERVED.test(name))
    report.error("bad-name", span, `The shell keeps the name ${quote(name)} for itself.`, "Choose another.");
  else return true;
  return false;
}
