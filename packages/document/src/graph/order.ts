import { quote, type Reporter } from "../diagnostics/reporter.ts";
import type { Cell, Condition } from "../model.ts";
import { normalId } from "../values/references.ts";
import { parseList } from "../values/scalars.ts";
import { findTarget } from "./targets.ts";
import { optionSpan, type Tree } from "./tree.ts";

const CONDITIONS: readonly Condition[] = ["success", "failure", "always"];

/** Adds the edges that come from where siblings stand and from their `needs`. Stops once there are over `most`. */
export function linkSiblings(siblings: Cell[], parallel: boolean, tree: Tree, most: number, report: Reporter): number {
  const ordinary: Cell[] = [];
  const handlers: Cell[] = [];
  /** Handlers since the last ordinary cell. */
  let between: Cell[] = [];
  /** Approvals that no later approval already waits for. */
  let gates: Cell[] = [];
  let count = 0;

  for (const cell of siblings) {
    const on = cell.options.on ?? "success";
    const needs = cell.syntax.attributes.find(({ name }) => name === "needs")?.text;
    const above = ordinary.at(-1);
    const errors = report.diagnostics.length;
    let awaited: Cell[] = [];
    if (needs !== undefined) {
      if (readNeeds(cell, needs, ordinary, tree, report)) awaited = handlers;
    } else if (!parallel || on !== "success") {
      if (above) cell.edges.push({ from: above.id, why: "order", on });
      // Handlers of one cell run in the order written, so each needs to wait for the one before it only.
      if (!parallel) awaited = on === "success" ? between : between.slice(-1);
    }
    if (on === "failure" && cell.edges.length === 0 && report.diagnostics.length === errors) {
      const fix = "Put it below the cell that it handles, or name that cell with `needs`.";
      report.error(
        "unattached-handler",
        optionSpan(cell, "on"),
        "This handler follows no cell, so it would never run.",
        fix,
      );
    }
    cell.handler = on !== "success" || cell.edges.some((edge) => edge.on !== "success");
    for (const handler of awaited) cell.edges.push({ from: handler.id, why: "handler" });

    if (cell.handler) {
      handlers.push(cell);
      between.push(cell);
    } else {
      if (gates.length > 0) holdBack(cell, gates, tree);
      ordinary.push(cell);
      if (between.length > 0) between = [];
    }
    if (cell.kind === "approval" && cell.handler) gates.push(cell);
    else if (cell.kind === "approval") gates = [cell];
    count += cell.edges.length;
    if (count > most) break;
  }
  return count;
}

/** Adds no edge from an approval that the cell follows already, directly or through a sibling that is held itself. */
function holdBack(cell: Cell, gates: Cell[], tree: Tree): void {
  const followed = new Set(cell.edges.map((edge) => tree.sourceOf(edge)));
  let nearest = -1;
  for (const { parent, index, handler } of followed) {
    if (parent === cell.parent && index < cell.index && !handler) nearest = Math.max(nearest, index);
  }
  const unheld = gates.slice(gates.findLastIndex((gate) => gate.index <= nearest) + 1);
  for (const gate of unheld) if (!followed.has(gate)) cell.edges.push({ from: gate.id, why: "approval" });
}

/** Says whether `all` was among them. */
function readNeeds(cell: Cell, text: string, ordinary: Cell[], tree: Tree, report: Reporter): boolean {
  const span = optionSpan(cell, "needs");
  const conditions = new Map<string, Condition>();
  const items = parseList(text.replace(/^\[(.*)\]$/s, "$1")).flatMap((item) => item.replace(/ ?: ?/, ":").split(/\s+/));
  let all = false;
  for (const item of items) {
    const [, typed = "", suffix] = /^#?([^:]*)(?::(.*))?$/s.exec(item) ?? [];
    const id = normalId(typed);
    const on =
      suffix === undefined ? (cell.options.on ?? "success") : CONDITIONS.find((each) => each === suffix.toLowerCase());
    if (!on) {
      const fix = report.suggest(suffix ?? "", CONDITIONS, "Use `success`, `failure` or `always`.");
      report.error("bad-value", span, `${quote(suffix ?? "")} is no condition.`, fix);
    } else if ((id === "all" || id === "none") && tree.byId.has(id) && id !== cell.id) {
      report.error(
        "bad-value",
        span,
        `${quote(id)} is both a cell's id and a word of \`needs\`.`,
        "Give that cell another id.",
      );
    } else if (id === "all") {
      all = true;
      for (const above of ordinary) if (!conditions.has(above.id)) conditions.set(above.id, on);
    } else if (id === "none") {
      if (items.length > 1)
        report.error("bad-value", span, "`none` cannot be listed with other cells.", "Remove `none`, or the others.");
    } else if (findTarget(id, cell, span, tree, report)) conditions.set(id, on);
  }
  for (const [from, on] of conditions) cell.edges.push({ from, why: "needs", on });
  return all;
}
