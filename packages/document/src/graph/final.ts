import { quote, type Reporter } from "../diagnostics/reporter.ts";
import type { Cell } from "../model.ts";
import { optionSpan, type Tree } from "./tree.ts";

/** Who waits for whom among siblings, counting the edges of all that is inside each. */
type Links = Map<Cell, Set<Cell>>;

/**
 * Makes every cell that uses work which may be repeated wait for the last word on it, and fills in each critic's
 * `review`. Returns the number of edges and members that it added, and stops once that is over `most`.
 */
export function linkFinals(tree: Tree, most: number, report: Reporter): number {
  const reviews = findReviews(tree, report);
  const retries = (cell: Cell) =>
    cell.children.length > 0 && ((cell.options.retry ?? 0) > 0 || "retry" in cell.lateOptions);
  if (reviews.length === 0 && !tree.all.some(retries)) return 0;

  const before: Links = new Map();
  const after: Links = new Map();
  /** For each cell, those outside it with an edge from it or from a cell inside it. */
  const readers: Links = new Map();
  const finals: Links = new Map();
  /** For each index, the lowest cell that something at or above it waits for. No path comes back from further down. */
  const lowest = new Int32Array(tree.all.length);
  let added = 0;
  let reviewed = 0;

  const record = (from: Cell, reader: Cell) => {
    const walls = tree.wallsBetween(from, reader);
    for (const cell of [from, ...walls]) add(readers, cell, reader);
    const outermost = walls.at(-1) ?? from;
    const sibling = tree.ancestorIn(outermost.parent, reader);
    if (sibling && sibling !== outermost) {
      add(before, sibling, outermost);
      add(after, outermost, sibling);
      for (let at = sibling.index; at < outermost.index && (lowest[at] ?? 0) < outermost.index; at++)
        lowest[at] = outermost.index;
    }
    for (const wall of walls) if (retries(wall)) waitFor(wall, reader);
  };
  const waitFor = (from: Cell, reader: Cell) => {
    if (!add(finals, reader, from)) return;
    reader.edges.push({ from: from.id, why: "final" });
    added++;
    record(from, reader);
  };
  for (const cell of tree.all) for (const edge of cell.edges.slice()) record(tree.sourceOf(edge), cell);

  // An edge that one review adds can put its critic on a path of another, so they are repeated until nothing changes.
  for (let known = -1; known < added && added + reviewed <= most;) {
    known = added;
    reviewed = 0;
    for (const { draft, critic } of reviews) {
      let bottom = Math.max(draft.index, critic.index);
      while ((lowest[bottom] ?? 0) > bottom) bottom = lowest[bottom] ?? 0;
      const downstream = reach(draft, after, (cell) => cell.index <= bottom);
      const members = reach(critic, before, (cell) => downstream.has(cell));
      reviewed += members.size;
      critic.review = [...members].sort((a, b) => a.index - b.index).map(({ id }) => id);
      for (const member of members) {
        if (member === critic) continue;
        for (const reader of readers.get(member) ?? []) {
          const sibling = tree.ancestorIn(critic.parent, reader);
          if (!sibling || !members.has(sibling)) waitFor(critic, reader);
        }
      }
      if (added + reviewed > most) break;
    }
  }
  return added + reviewed;
}

/** Inner reviews first, so that an outer one takes in their critics instead of holding them back. */
function findReviews(tree: Tree, report: Reporter): { draft: Cell; critic: Cell }[] {
  const critics = new Map<Cell, Cell>();
  for (const critic of tree.all) {
    const draft = critic.options.critiques === undefined ? undefined : tree.byId.get(critic.options.critiques);
    if (!draft || draft.parent !== critic.parent) continue;
    const first = critics.get(draft);
    if (!first) critics.set(draft, critic);
    else {
      const fix = `Put ${quote(draft.id)} and ${quote(first.id)} in a \`group\`, and review that.`;
      report.error(
        "second-critic",
        optionSpan(critic, "critiques"),
        `${quote(draft.id)} already has a critic, ${quote(first.id)}.`,
        fix,
      );
    }
  }
  return [...critics].map(([draft, critic]) => ({ draft, critic })).sort((a, b) => b.draft.index - a.draft.index);
}

/** Says whether the link is new. */
function add(links: Links, from: Cell, to: Cell): boolean {
  const known = links.get(from) ?? new Set();
  links.set(from, known);
  return known.size < known.add(to).size;
}

function reach(start: Cell, links: Links, passes: (cell: Cell) => boolean): Set<Cell> {
  const reached = new Set([start]);
  for (const cell of reached) for (const next of links.get(cell) ?? []) if (passes(next)) reached.add(next);
  return reached;
}
