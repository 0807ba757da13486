import type { Reporter } from "../diagnostics/reporter.ts";
import { LIMITS } from "../limits.ts";
import { reportCycles } from "./cycles.ts";
import { linkFinals } from "./final.ts";
import { linkSiblings } from "./order.ts";
import { linkReferences } from "./targets.ts";
import type { Tree } from "./tree.ts";

/** Gives every cell its edges. */
export function link(tree: Tree, report: Reporter): void {
  let room: number = LIMITS.edges;
  room -= linkSiblings(tree.top, false, tree, room, report);
  for (const cell of tree.all) {
    if (room >= 0 && cell.children.length > 0)
      room -= linkSiblings(cell.children, cell.kind === "parallel", tree, room, report);
  }
  for (const cell of tree.all) linkReferences(cell, tree, report);
  if (room >= 0 && !reportCycles(tree, report)) {
    const finals = linkFinals(tree, room, report);
    room -= finals;
    if (room >= 0 && finals > 0) reportCycles(tree, report);
  }
  if (room >= 0) return;
  const busiest = tree.all.reduce((most, cell) => (cell.edges.length > most.edges.length ? cell : most));
  const message = `A document can have at most ${LIMITS.edges.toLocaleString("en")} dependencies between its cells.`;
  report.error(
    "limit",
    busiest.syntax.opening,
    message,
    "Use `needs=all` less often: a `group` can stand for many cells.",
  );
}
