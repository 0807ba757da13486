import { quote, type Reporter } from "../diagnostics/reporter.ts";
import type { Attribute, Cell, CellId, Frontmatter, Span } from "../model.ts";
import type { Chunk } from "../syntax/outline.ts";
import type { Scope } from "../values/references.ts";
import { readCell } from "./cell.ts";
import { assignIds } from "./ids.ts";
import type { Written } from "./syntax.ts";

/** Every cell by its id, in document order and with its children. */
export function readCells(
  source: string,
  written: Written[],
  frontmatter: Frontmatter,
  defaults: Attribute[],
  report: Reporter,
): Map<CellId, Cell> {
  const ids = assignIds(source, written, report);
  const undeclared: { name: string; span: Span }[] = [];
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
  const containers = new Map<Chunk | undefined, { cell: Cell; scope: Scope }>();
  for (const [index, each] of written.entries()) {
    const parent = containers.get(each.chunk.parent);
    const scope = parent?.scope ?? top;
    const innerScope = scopeInside(each, scope);
    const cell = readCell(source, each, {
      id: ids[index] ?? "",
      index,
      parent: parent?.cell.id,
      scope,
      innerScope,
      defaults,
    });
    byId.set(cell.id, cell);
    parent?.cell.children.push(cell);
    if (each.chunk.children.length > 0) containers.set(each.chunk, { cell, scope: innerScope });
  }
  if (undeclared.length > 0) warnOfUndeclared(undeclared, byId, top);
  return byId;
}

function scopeInside({ chunk, syntax }: Written, scope: Scope): Scope {
  if (chunk.kind === "loop") return { ...scope, locals: [...scope.locals, "iteration"] };
  if (chunk.kind !== "each") return scope;
  const item = syntax.attributes.find(({ name }) => name === "as")?.text ?? "item";
  return { ...scope, locals: [...scope.locals, item, "index"] };
}

function warnOfUndeclared(
  undeclared: { name: string; span: Span }[],
  byId: Map<CellId, Cell>,
  { declared, secrets, report }: Scope,
): void {
  const exporters = new Map<string, CellId>();
  for (const cell of byId.values()) for (const name of cell.script?.exported ?? []) exporters.set(name, cell.id);
  const known = [...declared, ...exporters.keys()];
  for (const { name, span } of undeclared) {
    const warn = (fix: string) =>
      report.warn(
        "unexpanded-reference",
        span,
        `${quote(`$${name}`)} is no input or variable, so it stays as typed.`,
        fix,
      );
    const meant = exporters.has(name) ? name : report.nearest(name, known);
    if (secrets.has(name)) continue;
    if (meant !== undefined && declared.has(meant)) warn(`Did you mean ${quote(meant)}?`);
    else if (meant !== undefined)
      warn(`Exports reach only shell cells. Print the value, and use ${quote(`\${${exporters.get(meant)}.output}`)}.`);
    else if (byId.has(name)) warn(`For that cell's output, write ${quote(`\${${name}.output}`)}.`);
    else if (name === "item" || name === "iteration")
      warn(`It has a value only inside ${name === "item" ? "an `each` without `as`" : "a `loop`"}.`);
  }
}
