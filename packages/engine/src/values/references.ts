import { type Field, type Options, type Reference, resolveOptions, type Template } from "@lanebook/document";
import { type Instance, resultOf, type Scope } from "../scheduler/instance.ts";
import { nextStamp, type Schedule } from "../scheduler/schedule.ts";
import { locate } from "../scheduler/scopes.ts";
import { logOf, outputOf, tooLarge } from "./outputs.ts";
import { excerpt, follow, Gap, isGap, parseJson, textOf, type Value } from "./value.ts";

/** A reference's value in a scope. Only a shell cell may ask to `reveal` masked secrets. */
export function read(schedule: Schedule, scope: Scope, reference: Reference, reveal = false): Value | Gap {
  const value = readWithoutFallback(schedule, scope, reference, reveal);
  const fillable = isGap(value) && (value.why === "missing" || value.why === "absent");
  return fillable && reference.fallback !== undefined ? reference.fallback : value;
}

function readWithoutFallback(schedule: Schedule, scope: Scope, reference: Reference, reveal: boolean): Value | Gap {
  const nowhere = (whole: Value): Gap =>
    new Gap("missing", `${reference.text} has no value: nothing is at that path in ${excerpt(whole)}`);
  const found = (whole: Value | Gap, parse?: (text: string) => Value | undefined): Value | Gap => {
    if (isGap(whole)) return whole;
    const part = follow(whole, reference.path, parse);
    return part === undefined ? nowhere(whole) : part;
  };
  if (reference.to === "name") {
    const named = scope.names.get(reference.name);
    return named ? found(named.read(reveal)) : new Gap("missing", `${reference.text} has no value here`);
  }

  const { source, target } = locate(scope, reference.id);
  if (source.unknown || target?.unknown) return new Gap("unknown", `${reference.id} has not run yet`);
  const result = target && resultOf(target);
  if (reference.field === "status") return result?.status ?? target?.ending?.status ?? (target ? "pending" : "skipped");
  if (!target || !result) {
    const leftOut = (target ?? source).ending?.reason?.code === "not-selected";
    return leftOut
      ? new Gap(
          "absent",
          `${reference.text} has no value: no earlier run with these inputs has a result of ${reference.id}`,
          reference.id,
        )
      : new Gap(
          "missing",
          `${reference.text} has no value: ${reference.id} did not run. Add a fallback, as in \${${reference.id}.${reference.field}:-text}`,
        );
  }
  // A thousand items may each read one list, so it is read and parsed once.
  const once = (what: string, make: () => Value | Gap): Value | Gap => {
    const name = `${reveal}:${what}`;
    const parsed = (target.parsed ??= new Map());
    if (!parsed.has(name)) parsed.set(name, make());
    return parsed.get(name) ?? null;
  };
  const whole = once(reference.field, () => fieldOf(schedule, target, reference.field, reveal));
  return found(whole, (text) => once(`${reference.field} as JSON`, () => parseJson(text) ?? null) as Value);
}

function fieldOf(schedule: Schedule, instance: Instance, field: Field, reveal: boolean): Value | Gap {
  const result = resultOf(instance);
  switch (field) {
    case "status":
      return result?.status ?? "skipped";
    case "exit":
      return result?.exitCode ?? (result?.status === "succeeded" ? 0 : 1);
    case "note":
      return result?.note ?? "";
    case "log":
      return logOf(schedule, instance);
    case "output":
      return outputOf(schedule, instance, reveal);
    case "lines": {
      const text = outputOf(schedule, instance, reveal);
      return isGap(text) ? text : text.split(/\r?(?:\n|$)/).filter((line) => line.trim() !== "");
    }
    case "file": {
      const output = result?.output ?? { text: "" };
      if (!output.file && output.text === "" && (output.bytes ?? 0) > 1) return tooLarge(instance);
      const path = schedule.world.outputFile(nextStamp(schedule), output);
      return typeof path === "string" ? path : new Gap("refused", path.message);
    }
  }
}

/** Replaces each reference once, as text. */
export function fill(schedule: Schedule, scope: Scope, template: Template, reveal = false): string | Gap {
  let text = "";
  for (const part of template) {
    const value = typeof part === "string" ? part : read(schedule, scope, part, reveal);
    if (isGap(value)) return value;
    text += textOf(value);
  }
  return text;
}

/** A cell's options with their references filled in and checked. */
export function fillOptions(schedule: Schedule, { cell, scope }: Instance, reveal = false): Options | Gap {
  const filled = new Map<Template, string>();
  for (const template of Object.values(cell.lateOptions)) {
    const text = fill(schedule, scope, template, reveal);
    if (isGap(text)) return text;
    filled.set(template, text);
  }
  if (filled.size === 0) return cell.options;
  const resolved = resolveOptions(cell, (template) => filled.get(template) ?? "");
  return "error" in resolved ? new Gap("refused", resolved.error) : resolved.options;
}
