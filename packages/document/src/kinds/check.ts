import { nearest } from "../diagnostics/nearest.ts";
import { oneOf, quote } from "../diagnostics/reporter.ts";
import type { Cell, Options, Template } from "../model.ts";
import { parseBoolean, parseDuration, parseJson, parseList, parseNumber } from "../values/scalars.ts";
import { type OptionDefinition, optionOf } from "./table.ts";

export type Checked<Value = unknown> = { value: Value } | { message: string; fix: string };

/** Timers cannot wait longer. */
const LONGEST_DURATION = 596 * 3_600_000;
/** Lists that may be empty, which `none` spells. */
const EMPTIABLE = new Set(["tools", "watch", "allow", "secrets", "needs"]);

/** Turns the text of an option that needs no scope into its value. `name` is the option as typed. */
export function checkValue(
  definition: Pick<OptionDefinition, "type" | "choices" | "min" | "max">,
  name: string,
  text: string,
): Checked {
  const { type, choices = [], min = -Infinity, max = Infinity } = definition;
  const refuse = (fix: string) => ({
    message: `${quote(name)} cannot be ${text.trim() === "" ? "empty" : quote(text)}.`,
    fix,
  });
  switch (type) {
    case "flag": {
      const value = parseBoolean(text);
      return value === undefined ? refuse("Write `true` or `false`.") : { value };
    }
    case "integer":
    case "number": {
      const value = parseNumber(text);
      const whole = type === "number" || Number.isSafeInteger(value);
      if (value !== undefined && whole && value >= min && value <= max) return { value };
      const range = max < Infinity ? `from ${min} to ${max}` : `of at least ${min}`;
      return refuse(`Write ${type === "integer" ? "a whole number" : "a plain number"} ${range}.`);
    }
    case "duration": {
      const value = parseDuration(text);
      if (value === undefined) return refuse("Write a duration such as `500ms`, `30s`, `10m` or `1h30m`.");
      return value >= min && value <= LONGEST_DURATION ? { value } : refuse(`Write a duration from ${min}ms to 596h.`);
    }
    case "choice": {
      const value = choices.find((choice) => choice.toLowerCase() === text.trim().toLowerCase());
      const meant = value ?? nearest(text, choices);
      return value ? { value } : refuse(meant ? `Did you mean ${quote(meant)}?` : `Use ${oneOf(choices)}.`);
    }
    case "list": {
      const value = parseList(text);
      if (EMPTIABLE.has(name)) return { value: value.length === 1 && value[0] === "none" ? [] : value };
      return value.length > 0 ? { value } : refuse("Name at least one, or leave the option out.");
    }
    case "schema": {
      if (!text.trimStart().startsWith("{"))
        return text.trim() === "" ? refuse("Give a JSON Schema or its path.") : { value: text };
      const value = parseJson(text);
      return value ? { value } : refuse("Write valid JSON, or write the schema as YAML in the options fence.");
    }
    default:
      return type !== "map" && text.trim() === ""
        ? refuse("Give it a value, or leave the option out.")
        : { value: type === "map" ? text : text.trim() };
  }
}

/** Puts a checked value in its place, which for `env.NAME` is inside `env`. */
export function setOption(options: Options, name: string, value: unknown): void {
  const fields = options as Record<string, unknown>;
  const dot = name.indexOf(".");
  if (dot < 0) fields[name] = value;
  else {
    const family = (fields[name.slice(0, dot)] ??= {});
    Object.defineProperty(family, name.slice(dot + 1), { value, enumerable: true, writable: true, configurable: true });
  }
}

/** A cell's options once the references in them have values. */
export function resolveOptions(
  cell: Cell,
  fill: (template: Template) => string,
): { options: Options } | { error: string } {
  const options = { ...cell.options };
  if (options.env) options.env = { ...options.env };
  if (options.with) options.with = { ...options.with };
  for (const [name, template] of Object.entries(cell.lateOptions)) {
    const definition = optionOf(cell.script ? "shell" : cell.kind, name);
    if (!definition) throw new Error(`Cell ${cell.id} has no option ${name}`);
    const checked = checkValue(definition, name, fill(template));
    if ("message" in checked) return { error: `${checked.message} ${checked.fix}` };
    setOption(options, name, checked.value);
  }
  return { options };
}
