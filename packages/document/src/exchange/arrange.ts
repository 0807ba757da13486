import type { CellDraft } from "../edits/print.ts";
import type { CellId, Condition } from "../model.ts";

/** A cell of a graph that has no order yet. */
export interface Placed {
  id: CellId;
  draft: CellDraft;
  /** Shown above it. */
  prose?: string;
  needs: { from: CellId; on: Condition }[];
  children: Placed[];
}

export function everyCell(cells: Placed[]): Placed[] {
  return cells.flatMap((cell) => [cell, ...everyCell(cell.children)]);
}

/** Siblings in their given order, but each after those that it, or a cell inside it, needs. */
export function inReadingOrder(siblings: Placed[]): Placed[] {
  const owners = new Map(siblings.flatMap((sibling) => everyCell([sibling]).map(({ id }) => [id, sibling] as const)));
  const ordered = new Set<Placed>();
  const seen = new Set<Placed>();
  const visit = (cell: Placed | undefined): void => {
    if (!cell || seen.has(cell)) return;
    seen.add(cell);
    for (const { from } of everyCell([cell]).flatMap(({ needs }) => needs)) visit(owners.get(from));
    ordered.add(cell);
  };
  siblings.forEach(visit);
  return [...ordered];
}

/** Writes a graph from top to bottom, with `needs` only where the order of the document does not say it. */
export function arrange(siblings: Placed[], atOnce = false): (CellDraft | string)[] {
  let above: CellId | undefined;
  return inReadingOrder(siblings).flatMap(({ id, draft, prose, needs, children }) => {
    const conditions = new Set(needs.map(({ on }) => on));
    const [shared = "success"] = conditions.size === 1 ? conditions : [];
    const names = needs.map(({ from, on }) => (on === shared ? from : `${from}:${on}`));
    const implied = atOnce ? names.length === 0 : names.join() === (above ?? "");
    if ([...conditions].every((on) => on === "success")) above = id;
    const options = {
      needs: implied ? undefined : names.join(",") || "none",
      on: shared === "success" ? undefined : shared,
    };
    const cell = {
      ...draft,
      id,
      options: { ...options, ...draft.options },
      children: arrange(children, draft.kind === "parallel"),
    };
    return prose ? [prose, cell] : [cell];
  });
}
