import type { Cell, Pipeline } from "@lanebook/document";
import type { Basis, Key, Result } from "../run/result.ts";
import { isGap, textOf } from "../values/value.ts";
import { ancestry, feedbackFor, type Instance, resultOf } from "./instance.ts";
import type { Schedule } from "./schedule.ts";
import { locate } from "./scopes.ts";

const mentions = new WeakMap<Cell | Pipeline, Set<string>>();

/** Every word of a script counts, since Python or a sourced file can read a variable without a `$`. */
export function namesIn(cell: Cell): Set<string> {
  let names = mentions.get(cell);
  if (!names) {
    const referenced = cell.references.flatMap((reference) => (reference.to === "name" ? reference.name : []));
    mentions.set(cell, (names = new Set([...referenced, ...(cell.script?.code.match(/\w+/g) ?? [])])));
  }
  return names;
}

function namedAnywhere(pipeline: Pipeline): Set<string> {
  let names = mentions.get(pipeline);
  if (!names)
    mentions.set(pipeline, (names = new Set([...pipeline.byId.values()].flatMap((cell) => [...namesIn(cell)]))));
  return names;
}

function dependsOn({ setup }: Schedule, { cell, scope }: Instance, name: string, defining: boolean): boolean {
  if (namesIn(cell).has(name)) return true;
  if (name === "index") return false;
  if (cell.kind === "approval") return defining || Object.hasOwn(setup.settings.variables, name);
  // A variable that no cell names can only be meant for a program's environment.
  return cell.script !== undefined && (defining || !namedAnywhere(scope.file.pipeline).has(name));
}

export function basisOf(schedule: Schedule, instance: Instance): Basis {
  const { world } = schedule;
  const values: [string, string][] = [];
  for (const [name, named] of instance.scope.names) {
    if (!dependsOn(schedule, instance, name, named.defining)) continue;
    const value = named.read(false);
    values.push([name, isGap(value) ? "?" : world.digest(textOf(value))]);
  }
  for (const { cell, options, key } of ancestry(instance.parent)) {
    const place = [options.cwd, options.env, options["runs-on"]];
    if (place.some((part) => part !== undefined))
      values.push([`options of ${cell.id || key}`, world.digest(JSON.stringify(place))]);
  }
  const note = feedbackFor(instance);
  if (note !== undefined) values.push(["the critic's note", world.digest(note)]);
  for (const reference of instance.cell.references) {
    if (reference.to !== "cell" || reference.field !== "note") continue;
    const { target } = locate(instance.scope, reference.id);
    values.push([`the note of ${reference.id}`, world.digest((target && resultOf(target)?.note) ?? "")]);
  }
  const files = (["agent", "schema"] as const).flatMap((option) => {
    const name = instance.options[option];
    const text = typeof name === "string" ? world.readDefinition(option, name) : undefined;
    return text === undefined ? [] : [[`its ${option} file`, world.digest(text)]];
  });
  return {
    definition: world.digest(instance.cell.definition),
    values: values.length > 0 ? Object.fromEntries(values) : undefined,
    files: files.length > 0 ? Object.fromEntries(files) : undefined,
    after: instance.inherited.marks,
  };
}

/** Ends the mark of a borrowed result that is itself out of date. */
export const STALE_MARK = "~";

/** What makes a result with basis `before` stale, or nothing if it stands. */
export function changeBetween(before: Basis, now: Basis): string | undefined {
  if (before.definition !== now.definition) return "it was edited";
  const value = firstDifference(before.values, now.values) ?? firstDifference(before.files, now.files);
  if (value !== undefined) return `${value} changed`;
  const key = firstDifference(before.after, now.after);
  if (key === undefined) return undefined;
  if (!Object.hasOwn(now.after ?? {}, key)) return `it no longer follows ${key}`;
  if (now.after?.[key]?.includes(STALE_MARK)) return `it depends on ${key}, which is stale`;
  return Object.hasOwn(before.after ?? {}, key)
    ? `it depends on ${key}, which has changed`
    : `it now depends on ${key}`;
}

/**
 * As `changeBetween`, for a result of this run. An input that a resume corrects is meant for the cells that name it, if
 * any do. A yes covers every input, but a request for a revision is about its draft alone.
 */
export function changeInRun(
  { cell, scope }: Instance,
  { basis: before, verdict }: Result,
  now: Basis,
): string | undefined {
  const { pipeline } = scope.file;
  const isForOthers = (name: string): boolean =>
    !namesIn(cell).has(name) &&
    (cell.kind === "approval"
      ? verdict === "revise" && scope.names.has(name)
      : !scope.where.within && pipeline.frontmatter.inputs.has(name) && namedAnywhere(pipeline).has(name));
  const own = ({ values = {} }: Basis): Basis["values"] =>
    Object.fromEntries(Object.entries(values).filter(([name]) => !isForOthers(name)));
  return changeBetween({ ...before, values: own(before) }, { ...now, values: own(now) });
}

function firstDifference(
  before: Readonly<Record<Key, string>> = {},
  now: Readonly<Record<Key, string>> = {},
): Key | undefined {
  return (
    Object.keys(now).find((key) => before[key] !== now[key]) ??
    Object.keys(before).find((key) => !Object.hasOwn(now, key))
  );
}
