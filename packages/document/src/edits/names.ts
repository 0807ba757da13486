import { isId } from "../cells/ids.ts";
import type { Cell, CellId, Pipeline } from "../model.ts";
import { type Mention, mentionsIn } from "./mentions.ts";
import { addAttribute } from "./options.ts";
import { insertAt, narrowPatch, type Patch, replace } from "./patch.ts";
import { printTitle } from "./print.ts";

/** `wanted` if it is free, else the first of `wanted-2`, `wanted-3` … that is. */
export function freshId(taken: { has(id: CellId): boolean }, wanted: string): CellId {
  if (!taken.has(wanted)) return wanted;
  const stem = wanted.replace(/-\d+$/, "");
  let number = 2;
  while (taken.has(`${stem}-${number}`)) number++;
  return `${stem}-${number}`;
}

/** Why `id` cannot be given to a cell, if it cannot. */
export function idProblem(pipeline: Pipeline, id: string): string | undefined {
  if (!isId(id)) return "An id holds only letters, digits, - and _";
  if (id === "none" || id === "all") return `"${id}" has a meaning of its own in needs`;
  return pipeline.byId.has(id) ? `Another cell already has the id ${id}` : undefined;
}

export function writeId(pipeline: Pipeline, cell: Cell, id: CellId): Patch {
  return cell.syntax.id ? replace(cell.syntax.id, id) : addAttribute(pipeline, cell, `#${id}`, "first");
}

export function renameMentions(pipeline: Pipeline, of: Mention["of"], names: ReadonlyMap<string, string>): Patch[] {
  return [...mentionsIn(pipeline)].flatMap((mention) => {
    const name = mention.of === of ? names.get(mention.name) : undefined;
    if (name === undefined) return [];
    const needsBraces = pipeline.source[mention.start - 1] === "$" && !/^[A-Za-z_]\w*$/.test(name);
    return [replace(mention, needsBraces ? `{${name}}` : name)];
  });
}

/** Gives the cell another id, and every reference to it too.  */
export function renameCell(pipeline: Pipeline, cell: Cell, id: CellId): Patch[] {
  return [writeId(pipeline, cell, id), ...renameMentions(pipeline, "cell", new Map([[cell.id, id]]))];
}

/** Writes down the ids of those `cells` that others name, before an edit changes what their ids are derived from. */
export function pinIds(pipeline: Pipeline, cells: readonly Cell[]): Patch[] {
  const unwritten = cells.filter(({ syntax }) => !syntax.id);
  if (unwritten.length === 0) return [];
  const named = new Set([...mentionsIn(pipeline)].filter(({ of }) => of === "cell").map(({ name }) => name));
  return unwritten.filter(({ id }) => named.has(id)).map((cell) => writeId(pipeline, cell, cell.id));
}

export function setTitle(pipeline: Pipeline, cell: Cell, title: string): Patch[] {
  const { kind, title: old } = cell.syntax;
  const text = printTitle(title);
  let patches: Patch[];
  if (!old) patches = text ? [insertAt(kind.end, `[${text}]`)] : [];
  else if (text) patches = narrowPatch(pipeline.source, old, text);
  else patches = [replace({ start: old.start - 1, end: old.end + 1 }, "")];
  return patches.length > 0 ? [...patches, ...pinIds(pipeline, [cell])] : [];
}
