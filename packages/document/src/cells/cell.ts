import { optionOf } from "../kinds/table.ts";
import type { Attribute, Cell, CellId } from "../model.ts";
import { isName, type Scope } from "../values/references.ts";
import { readBody } from "./body.ts";
import { knownAttributes, readOption } from "./options.ts";
import { checkRules } from "./rules.ts";
import type { Written } from "./syntax.ts";

export interface Place {
  id: CellId;
  index: number;
  parent: CellId | undefined;
  scope: Scope;
  /** For `until` and `setup`, which see the round or the item. */
  innerScope: Scope;
  defaults: Attribute[];
}

/** Raising one of these in `defaults`, for the cell that ran into it, is no edit of those that have finished. */
const LIMITING = new Set(["timeout", "retry", "retry-delay", "max-turns"]);

/** Everything about a cell but its children and edges. */
export function readCell(source: string, { chunk, syntax, title, unreadable }: Written, place: Place): Cell {
  const { scope } = place;
  const { kind } = chunk;
  const cell: Cell = {
    id: place.id,
    kind,
    title,
    index: place.index,
    parent: place.parent,
    children: [],
    options: {},
    lateOptions: {},
    script: undefined,
    text: undefined,
    references: [],
    edges: [],
    handler: false,
    review: undefined,
    definition: "",
    span: {
      start: chunk.opening.start,
      end: chunk.closing?.end ?? (chunk.inner ? chunk.lines.end : chunk.opening.end),
    },
    syntax,
  };

  const hasAction = () => unreadable || syntax.attributes.some(({ name }) => name === "action");
  const scripted = kind === "shell" || (kind === "git" && chunk.fences.length > 0 && !hasAction());
  const behavesAs = scripted ? "shell" : kind;
  const attributes = knownAttributes(behavesAs, syntax.attributes, scope.report);
  if (scripted || kind === "ai" || kind === "git") inherit(attributes, place.defaults, cell, scripted);

  const meaning: (string | undefined)[] = [];
  for (const [name, attribute] of attributes) {
    const definition = optionOf(behavesAs, name);
    if (definition)
      readOption(source, attribute, definition, name === "until" || name === "setup" ? place.innerScope : scope, cell);
  }
  for (const name of [...attributes.keys()].sort()) {
    const attribute = attributes.get(name);
    // An answer or a review that has been given is the same whatever more was allowed.
    if (name === "budget" || name === "rounds") continue;
    if (attribute && LIMITING.has(name) && place.defaults.includes(attribute)) continue;
    meaning.push(name, meaningOf(cell, attribute));
  }
  if (cell.options.setup) {
    // The item has no value yet when the `each` itself starts.
    const unborn = place.innerScope.locals.filter((name) => !isName(name, scope));
    cell.references = cell.references.filter((each) => each.to === "cell" || !unborn.includes(each.name));
  }
  const body = readBody(source, chunk, cell, scripted, scope);
  if (!unreadable) checkRules(cell, attributes, scope);
  cell.definition = `${kind} ${JSON.stringify(meaning)}\n${body}`;
  return cell;
}

function inherit(attributes: Map<string, Attribute>, defaults: Attribute[], { kind }: Cell, scripted: boolean): void {
  for (const attribute of defaults) {
    const { name } = attribute;
    if (attributes.has(name) || !optionOf(scripted ? "shell" : kind, name)) continue;
    const clashes =
      name === "cache"
        ? attributes.has("background")
        : name === "interactive" && (attributes.has("background") || attributes.has("stdin"));
    if (!clashes) attributes.set(name, attribute);
  }
}

/** The checked value where that is plain data, so that `timeout=60` and `timeout=1m` are the same cell. */
function meaningOf({ options }: Cell, attribute: Attribute | undefined): string | undefined {
  const value = (options as Record<string, unknown>)[attribute?.name ?? ""];
  return value !== undefined && (typeof value !== "object" || Array.isArray(value))
    ? JSON.stringify(value)
    : attribute?.text;
}
