import type { Attribute, Cell, Fence, Kind, Pipeline } from "../model.ts";
import { addInner } from "./body.ts";
import { removeLines } from "./lines.ts";
import { insertAt, narrowPatch, type Patch, patchedSlice, replace } from "./patch.ts";
import { LINE_WIDTH, type OptionValue, printAttribute, printAttributeValue, printFence } from "./print.ts";
import { printYaml, YamlRegion } from "./yaml.ts";

/** The kind whose options the cell takes: a git cell with a script takes those of a shell cell. */
export function optionsKind({ kind, script }: Cell): Kind {
  return script ? "shell" : kind;
}

/** Adds to the braces of the opening line, or writes them. */
export function addAttribute({ source }: Pipeline, { syntax }: Cell, text: string, where: "first" | "last"): Patch {
  const { attributeList: list, title, kind } = syntax;
  if (!list) return insertAt(title ? title.end + 1 : kind.end, `{${text}}`);
  const inside = source.slice(list.start + 1, list.end - 1);
  if (!inside.trim()) return insertAt(list.start + 1, text);
  return where === "first"
    ? insertAt(list.end - 1 - inside.trimStart().length, `${text} `)
    : insertAt(list.start + 1 + inside.trimEnd().length, ` ${text}`);
}

export function removeAttribute({ source }: Pipeline, { syntax }: Cell, { span }: Pick<Attribute, "span">): Patch {
  const list = syntax.attributeList ?? span;
  const before = source.slice(list.start + 1, span.start).trimEnd();
  const after = source.slice(span.end, list.end - 1).trimStart();
  if (before) return replace({ start: list.start + 1 + before.length, end: span.end }, "");
  return replace(after ? { start: span.start, end: list.end - 1 - after.length } : list, "");
}

/** `env.PORT` may be written so, or under a key `env`. */
function pathIn(yaml: YamlRegion, name: string): string[] {
  const [, family = "", key = ""] = /^([^.]+)\.(.+)$/.exec(name) ?? [];
  return !yaml.keys.includes(name) && yaml.keys.includes(family) ? [family, key] : [name];
}

function removeFromFence({ source }: Pipeline, fence: Fence, name: string): Patch[] {
  const yaml = new YamlRegion(source, fence.content);
  const patches = yaml.remove(pathIn(yaml, name));
  return patchedSlice(source, fence.content, patches).trim() ? patches : [removeLines(source, fence.span)];
}

function setInFence(pipeline: Pipeline, cell: Cell, name: string, value: OptionValue): Patch[] {
  const fence = cell.syntax.optionsFence;
  if (!fence) return addInner(pipeline, cell, printFence("yaml options", printYaml({ [name]: value })));
  const yaml = new YamlRegion(pipeline.source, fence.content);
  return yaml.set(pathIn(yaml, name), value);
}

/**
 * Sets an option by its typed name, or removes it if `value` is absent. It stays where it is written if it can;
 * a new one goes on the opening line, unless that would be too long or cannot hold the value.
 */
export function setOption(pipeline: Pipeline, cell: Cell, name: string, value: OptionValue | undefined): Patch[] {
  const { source } = pipeline;
  const { attributes, optionsFence, opening } = cell.syntax;
  const old = attributes.findLast((attribute) => attribute.name === name);
  if (old?.place === "fence" && optionsFence) {
    return value === undefined
      ? removeFromFence(pipeline, optionsFence, name)
      : setInFence(pipeline, cell, name, value);
  }
  if (value === undefined) return old ? [removeAttribute(pipeline, cell, old)] : [];

  const attribute = printAttribute(name, value);
  if (old) {
    if (!attribute) return [removeAttribute(pipeline, cell, old), ...setInFence(pipeline, cell, name, value)];
    if (old.text !== undefined && old.text === String(value)) return [];
    const text = value !== true && printAttributeValue(value);
    return text && old.value ? narrowPatch(source, old.value, text) : narrowPatch(source, old.span, attribute);
  }
  const fits = attribute && opening.end - opening.start + attribute.length + 1 <= LINE_WIDTH;
  return fits ? [addAttribute(pipeline, cell, attribute, "last")] : setInFence(pipeline, cell, name, value);
}
