import { quote, type Reporter } from "../diagnostics/reporter.ts";
import type { Attribute, Cell, CellId, Frontmatter, Span } from "../model.ts";
import type { Chunk } from "../syntax/outline.ts";
import type { Scope } from "../values/references.ts";
import { readCell } from "./cell.ts";
import { assignIds } from "./ids.ts";
import type { Written } from "./syntax.ts";

/** What it takes to read one cell again by itself. */
export interface Context {
  /** The scope inside each container, and under `undefined` that of the top level. */
  scopes: Map<CellId | undefined, Scope>;
  defaults: Attribute[];
  /** For each exported name, a cell that exports it. */
  exporters: Map<string, CellId>;
}

export interface Undeclared {
  name: string;
  span: Span;
}

/** Every cell by its id, in document order and with its children. */
export function readCells(
  source: string,
  written: Written[],
  frontmatter: Frontmatter,
  defaults: Attribute[],
  report: Reporter,
): { byId: Map<CellId, Cell>; context: Context } {
  const ids = assignIds(source, written, report);
  const undeclared: Undeclared[] = [];
  const numeric = [...frontmatter.inputs].filter(([, input]) => input.type === "number").map(([name]) => name);
  const top: Scope = {
    ids: new Set(ids),
    declared: new Set([...frontmatter.inputs.keys(), ...frontmatter.variables.keys()]),
    numbers: new Set(["index", "iteration", ...numeric]),
    secrets: new Set(frontmatter.secrets.map(({ name }) => name)),
    locals: [],
    report,
    onUndeclared: (name, span) => undeclared.push({ name, span }),
  };

  const byId = new Map<CellId, Cell>();
  const context: Context = { scopes: new Map([[undefined, top]]), defaults, exporters: new Map() };
  const containers = new Map<Chunk | undefined, Cell>();
  written.forEach((each, index) => {
    const parent = containers.get(each.chunk.parent);
    const scope = context.scopes.get(parent?.id) ?? top;
    const innerScope = scopeInside(each, scope);
    const cell = readCell(source, each, {
      id: ids[index] ?? "",
      index,
      parent: parent?.id,
      scope,
      innerScope,
      defaults,
    });
    byId.set(cell.id, cell);
    parent?.children.push(cell);
    cell.script?.exported.forEach((name) => context.exporters.set(name, cell.id));
    if (each.chunk.children.length === 0) return;
    containers.set(each.chunk, cell);
    context.scopes.set(cell.id, innerScope);
  });
  warnOfUndeclared(undeclared, context.exporters, top);
  return { byId, context };
}

function scopeInside({ chunk, syntax }: Written, scope: Scope): Scope {
  if (chunk.kind === "loop") return { ...scope, locals: [...scope.locals, "iteration"] };
  if (chunk.kind !== "each") return scope;
  const item = syntax.attributes.find(({ name }) => name === "as")?.text ?? "item";
  return { ...scope, locals: [...scope.locals, item, "index"] };
}

export function warnOfUndeclared(undeclared: Undeclared[], exporters: Context["exporters"], scope: Scope): void {
  if (undeclared.length === 0) return;
  const { ids, declared, secrets, report } = scope;
  const known = [...declared, ...exporters.keys()];
  for (const { name, span } of undeclared) {
    const warn = (fix: string) =>
      report.warn(
        "unexpanded-reference",
        span,
        `${quote(`$${name}`)} is no input or variable, so it stays as typed.`,
        fix,
      );
    if (secrets.has(name)) continue;
    const meant = exporters.has(name) ? name : report.nearest(name, known);
    if (meant !== undefined && declared.has(meant)) warn(`Did you mean ${quote(meant)}?`);
    else if (meant !== undefined)
      warn(`Exports reach only shell cells. Print the value, and use ${quote(`\${${exporters.get(meant)}.output}`)}.`);
    else if (ids.has(name)) warn(`For that cell's output, write ${quote(`\${${name}.output}`)}.`);
    else if (name === "item" || name === "iteration")
      warn(`It has a value only inside ${name === "item" ? "an `each` without `as`" : "a `loop`"}.`);
  }
}
