import { quote, type Reporter } from "../diagnostics/reporter.ts";
import type { Cell, CellId, Span } from "../model.ts";
import { referencesIn } from "../values/expression.ts";
import { optionSpan, type Tree } from "./tree.ts";

/** The cell that `reader` names, if it exists and can be seen from there. */
export function findTarget(id: CellId, reader: Cell, span: Span, tree: Tree, report: Reporter): Cell | undefined {
  const target = tree.byId.get(id);
  if (!target) {
    const fix = report.suggest(id, tree.byId.keys(), `Give the cell that you mean ${quote(`{#${id}}`)}.`);
    report.error("unknown-reference", span, `There is no cell with the id ${quote(id)}.`, fix);
    return undefined;
  }
  const each = tree.wallsBetween(target, reader).findLast((wall) => wall.kind === "each");
  if (!each) return target;
  report.error(
    "inside-each",
    span,
    `${quote(id)} runs once for each item of ${quote(each.id)}, so it cannot be named from outside.`,
    `Name ${quote(each.id)}, whose output lists the result of every item.`,
  );
  return undefined;
}

/** Adds an edge from each cell that this one reads. */
export function linkReferences(cell: Cell, tree: Tree, report: Reporter): void {
  const { until, critiques, continue: forked } = cell.options;
  if (cell.references.length === 0 && !until && critiques === undefined && forked === undefined) return;
  const linked = new Set<CellId>();
  const link = (id: CellId, span: Span) => {
    const target = findTarget(id, cell, span, tree, report);
    if (target && !linked.has(id)) cell.edges.push({ from: id, why: "reference" });
    linked.add(id);
    return target;
  };

  for (const reference of cell.references) if (reference.to === "cell") link(reference.id, reference.span);
  for (const reference of until ? referencesIn(until) : []) {
    if (reference.to !== "cell") continue;
    if (reference.id !== cell.id) findTarget(reference.id, cell, reference.span, tree, report);
    else
      report.error(
        "cycle",
        reference.span,
        "`until` cannot read the loop itself, which has not ended.",
        "Name a cell inside the loop.",
      );
  }
  if (forked !== undefined) {
    const span = optionSpan(cell, "continue");
    const target = link(forked, span);
    if (target && target.kind !== "ai")
      report.error("bad-value", span, `${quote(forked)} has no conversation to continue.`, "Name an AI cell.");
  }
  if (critiques !== undefined) {
    const span = optionSpan(cell, "critiques");
    const target = link(critiques, span);
    if (target && target.parent !== cell.parent) {
      const sibling = tree.ancestorIn(cell.parent, target);
      const fix = sibling
        ? `Review its container, with ${quote(`critiques=${sibling.id}`)}.`
        : "Move the two into the same container.";
      report.error("bad-value", span, `A critic reviews a sibling, and ${quote(critiques)} is none.`, fix);
    }
  }
}
