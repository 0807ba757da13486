import { oneOf, quote, Reporter } from "../diagnostics/reporter.ts";
import type { Checked } from "../kinds/check.ts";
import type { Diagnostic, Frontmatter, Input } from "../model.ts";
import type { Entry } from "../syntax/yaml.ts";
import { parseBoolean, parseNumber } from "../values/scalars.ts";
import { checkName, entriesOf, listOf, scalarOf, textOf } from "./entries.ts";

const KEYS = ["description", "type", "default", "choices"];
const TYPES = ["string", "number", "boolean"];

export function readInputs(entry: Entry, report: Reporter): Map<string, Input> {
  const inputs = new Map<string, Input>();
  if (entry.value.items) {
    for (const { name, span } of listOf(entry, report))
      if (checkName(name, span, report)) inputs.set(name, { type: "string", span });
  } else {
    for (const each of entriesOf(entry, report))
      if (checkName(each.name, each.key, report)) inputs.set(each.name, readInput(each, report));
  }
  return inputs;
}

function readInput({ name, key, value }: Entry, report: Reporter): Input {
  const input: Input = { type: "string", span: key };
  if (!value.isMap && !value.empty) {
    const fix = `Write ${quote(`${name}: { default: … }`)} or ${quote(`${name}: { description: … }`)}.`;
    report.error("bad-value", value.span, `It is unclear what this says about the input ${quote(name)}.`, fix);
  }
  let defaultSpan = key;
  for (const entry of value.entries()) {
    if (entry.name === "description") input.description = textOf(entry, report)?.trim();
    else if (entry.name === "type")
      input.type = scalarOf<Input["type"]>(entry, { type: "choice", choices: TYPES }, report) ?? "string";
    else if (entry.name === "choices") input.choices = listOf(entry, report).map((choice) => choice.name);
    else if (entry.name === "default") [input.default, defaultSpan] = [textOf(entry, report), entry.value.span];
    else if (entry.name === "required") {
      report.warn(
        "unknown-key",
        entry.key,
        "Lanebook ignores `required`.",
        "Remove it: an input is required unless it has a `default`.",
      );
    } else {
      const otherwise = entry.value.empty ? "Put text that holds a comma in quotes." : `Use ${oneOf(KEYS)}.`;
      report.error(
        "unknown-key",
        entry.key,
        `An input has no key ${quote(entry.name)}.`,
        report.suggest(entry.name, KEYS, otherwise),
      );
    }
  }
  if (input.choices?.length === 0) delete input.choices;
  if (input.default !== undefined) {
    const checked = checkInput(name, input, input.default);
    if ("value" in checked) input.default = checked.value;
    else report.error("bad-value", defaultSpan, checked.message, checked.fix);
  }
  return input;
}

/** One value for an input, as cells will see it: a number as typed, and a boolean as `true` or `false`. */
export function checkInput(name: string, { type, choices }: Input, text: string): Checked<string> {
  const refuse = (fix: string) => ({
    message: `The input ${quote(name)} cannot be ${text === "" ? "empty" : quote(text)}.`,
    fix,
  });
  if (type === "boolean") {
    const value = parseBoolean(text);
    return value === undefined ? refuse("Give `true` or `false`.") : { value: String(value) };
  }
  if (type === "number" && parseNumber(text) === undefined) return refuse("Give a plain number, such as `3` or `0.5`.");
  const value = type === "number" ? text.trim() : text;
  return choices && !choices.includes(value) ? refuse(`Give ${oneOf(choices)}.`) : { value };
}

/** The value of every input and variable for one run. A name that was never declared has an empty span. */
export function resolveValues(
  frontmatter: Frontmatter,
  inputs: Record<string, string>,
  variableOverrides: Record<string, string>,
): { values: Record<string, string>; diagnostics: Diagnostic[] } {
  const report = new Reporter();
  const values = new Map(frontmatter.variables);
  const reportUnknown = (name: string, what: "input" | "variable") => {
    const [own, other] =
      what === "input" ? [frontmatter.inputs, frontmatter.variables] : [frontmatter.variables, frontmatter.inputs];
    const names = [...own.keys()];
    const otherwise =
      names.length > 0 ? `Use ${oneOf(names)}.` : `Remove it, or declare it under \`${what}s\` in the frontmatter.`;
    const fix = other.has(name)
      ? `It is ${what === "input" ? "a variable" : "an input"}: set it as one.`
      : report.suggest(name, names, otherwise);
    report.error(`unknown-${what}`, { start: 0, end: 0 }, `This pipeline has no ${what} named ${quote(name)}.`, fix);
  };

  for (const name of Object.keys(inputs)) if (!frontmatter.inputs.has(name)) reportUnknown(name, "input");
  for (const [name, value] of Object.entries(variableOverrides)) {
    if (frontmatter.variables.has(name)) values.set(name, value);
    else reportUnknown(name, "variable");
  }
  for (const [name, input] of frontmatter.inputs) {
    const text = (Object.hasOwn(inputs, name) ? inputs[name] : undefined) ?? input.default;
    const checked = text === undefined ? undefined : checkInput(name, input, text);
    if (!checked) {
      const about = input.description ? ` (${input.description})` : "";
      report.error(
        "missing-input",
        input.span,
        `The input ${quote(name)}${about} has no value.`,
        `Give ${quote(`${name}=…`)}, or declare a \`default\`.`,
      );
    } else if ("value" in checked) values.set(name, checked.value);
    else report.error("bad-input", input.span, checked.message, checked.fix);
  }
  return { values: Object.fromEntries(values), diagnostics: report.diagnostics };
}
