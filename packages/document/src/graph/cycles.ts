import type { Reporter } from "../diagnostics/reporter.ts";
import type { Cell, Span } from "../model.ts";
import { optionSpan, type Tree } from "./tree.ts";

const MOST_CYCLES = 20;
const LONGEST_PATH = 12;

// Each cell is two moments, so that containment counts: its start is `2 * index`, and its end the number after.
const startOf = (cell: Cell) => 2 * cell.index;
const endOf = (cell: Cell) => 2 * cell.index + 1;

function momentsBefore(moment: number, cell: Cell, tree: Tree): number[] {
  if (moment === endOf(cell)) return [startOf(cell), ...cell.children.map(endOf)];
  const moments = cell.edges.map((edge) => {
    const from = tree.sourceOf(edge);
    // From outside, a cell in a loop has ended only when its last round has.
    return endOf(tree.wallsBetween(from, cell).findLast((wall) => wall.kind === "loop") ?? from);
  });
  const parent = tree.parentOf(cell);
  if (parent) moments.push(startOf(parent));
  return moments;
}

/** Whether every edge comes from a cell that ends above, as in most documents, which leaves no room for a cycle. */
function readsDownwards(tree: Tree): boolean {
  return tree.all.every((cell) => cell.edges.every((edge) => tree.sourceOf(edge).span.end <= cell.span.start));
}

/** Reports cycles, and says whether there were any. */
export function reportCycles(tree: Tree, report: Reporter): boolean {
  if (readsDownwards(tree)) return false;
  const seen = new Uint8Array(2 * tree.all.length);
  const depths = new Map<number, number>();
  const path: { moment: number; cell: Cell; before: number[] }[] = [];
  const reported = new Set<Cell>();
  let cycles = 0;
  const enter = (moment: number) => {
    const cell = tree.all[moment >> 1];
    if (!cell || seen[moment]) return;
    seen[moment] = 1;
    depths.set(moment, path.length);
    path.push({ moment, cell, before: momentsBefore(moment, cell, tree) });
  };

  for (const root of tree.top) {
    enter(endOf(root));
    for (let step = path.at(-1); step && cycles < MOST_CYCLES; step = path.at(-1)) {
      const next = step.before.pop();
      const depth = next === undefined ? undefined : depths.get(next);
      if (next === undefined) {
        depths.delete(step.moment);
        path.pop();
      } else if (depth === undefined) enter(next);
      else if (!reported.has(step.cell)) {
        const cells = [...new Set(path.slice(depth).map(({ cell }) => cell))];
        for (const cell of cells) reported.add(cell);
        reportCycle(cells, tree, report);
        cycles++;
      }
    }
  }
  return cycles > 0;
}

/** Each of `cells` waits for the next, and the last for the first. */
function reportCycle(cells: Cell[], tree: Tree, report: Reporter): void {
  const members = new Set(cells.map(({ id }) => id));
  // The mistake is most likely in a cell that names something which does not end above it.
  const culprit = (cell: Cell) =>
    cell.edges.find((edge) => {
      const from = tree.sourceOf(edge);
      const onCycle = members.has(from.id) || tree.wallsBetween(from, cell).some((wall) => members.has(wall.id));
      return onCycle && from.span.end > cell.span.start;
    });
  const first = Math.max(0, cells.findIndex(culprit));
  const turned = [...cells.slice(first), ...cells.slice(0, first)];
  const [cell] = turned;
  if (!cell) return;
  const edge = culprit(cell);
  const ids = turned.map(({ id }) => id);
  const shown =
    ids.length > LONGEST_PATH
      ? [...ids.slice(0, LONGEST_PATH - 2), `(${ids.length - LONGEST_PATH + 1} more)`, ids.at(-1)]
      : ids;
  const contained = turned.some((each) => each.parent !== undefined && members.has(each.parent));
  const fix =
    edge?.why === "final"
      ? "A cell that uses reviewed or retried work waits for its final version. Move it below the critic or container."
      : contained
        ? "A container starts before its cells and ends after them, so neither can wait for the other. Name a cell above instead."
        : "Remove one of these dependencies, or move the cell below what it needs: a cell also waits for the one above it.";
  const message =
    ids.length === 1
      ? `\`${cell.id}\` waits for itself.`
      : `These cells wait for each other: ${[...shown, cell.id].join(" → ")}.`;
  report.error("cycle", spanOfEdge(cell, edge?.from, edge?.why === "needs"), message, fix);
}

function spanOfEdge(cell: Cell, from: string | undefined, named: boolean): Span {
  if (named) return optionSpan(cell, "needs");
  const reference = cell.references.find((each) => each.to === "cell" && each.id === from);
  return reference?.span ?? optionSpan(cell, cell.options.critiques === from ? "critiques" : "continue");
}
