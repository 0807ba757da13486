import type { Cell, CellId, Pipeline } from "@lanebook/document";
import type { Selection } from "../run/events.ts";

/** Which cells of the top pipeline a run covers. */
export interface Choice {
  /** Absent when it covers all. */
  cells?: Set<CellId>;
  /** Asked for by name, so they run although they are `manual` or handlers. */
  named: Set<CellId>;
  /** Containers that are covered only for the sake of a cell inside them. */
  hosts: Set<CellId>;
  /** Containers that it starts inside of, and goes on to the end of. */
  finished: Set<CellId>;
  /** The names that the cells it leaves out export. */
  exportedElsewhere: Set<string>;
}

export function chooseCells(pipeline: Pipeline, { only, from, to }: Selection): Choice {
  if (!only && from === undefined && to === undefined)
    return { named: new Set(), hosts: new Set(), finished: new Set(), exportedElsewhere: new Set() };
  const graph = new CellGraph(pipeline);
  const later = from === undefined ? undefined : graph.downstream(from);
  const earlier = to === undefined ? undefined : graph.withHandlers(graph.upstream([to]));
  const asked = only ? new Set(only.flatMap((id) => graph.subtree(id))) : intersect(later, earlier);
  const entered = new Set([...asked].flatMap((id) => graph.containers(id)));
  const gates = [...graph.upstream(asked)].filter((id) => graph.isGate(id, entered));
  const cells = new Set([...asked, ...gates]);
  for (const id of cells) for (const outer of graph.containers(id)) cells.add(outer);
  const leftOut = [...pipeline.byId.keys()].filter((id) => !cells.has(id));
  const hosts = new Set(leftOut.flatMap((id) => graph.containers(id)).filter((id) => cells.has(id)));
  const direct = only ?? (from === undefined ? [] : [from]);
  const unfinished = to === undefined ? [] : graph.containers(to);
  return {
    cells,
    named: new Set(direct.flatMap((id) => [id, ...graph.containers(id)])),
    hosts,
    finished: new Set(from === undefined ? [] : graph.containers(from).filter((id) => !unfinished.includes(id))),
    exportedElsewhere: new Set(leftOut.flatMap((id) => pipeline.byId.get(id)?.script?.exported ?? [])),
  };
}

function intersect(a: Set<CellId> | undefined, b: Set<CellId> | undefined): Set<CellId> {
  return a && b ? new Set([...a].filter((id) => b.has(id))) : (a ?? b ?? new Set());
}

class CellGraph {
  readonly #cells: Map<CellId, Cell>;

  constructor(pipeline: Pipeline) {
    this.#cells = pipeline.byId;
  }

  subtree(id: CellId): CellId[] {
    return [id, ...(this.#cells.get(id)?.children.flatMap((child) => this.subtree(child.id)) ?? [])];
  }

  containers(id: CellId): CellId[] {
    const parent = this.#cells.get(id)?.parent;
    return parent === undefined ? [] : [parent, ...this.containers(parent)];
  }

  /** An approval that stands in the way. One in an earlier `each` or `loop` spoke for its own item or round alone. */
  isGate(id: CellId, entered: Set<CellId>): boolean {
    const passed = [id, ...this.containers(id).filter((outer) => !entered.has(outer))].map((at) => this.#cells.get(at));
    return (
      passed[0]?.kind === "approval" &&
      passed.every((cell) => !cell?.handler && cell?.kind !== "each" && cell?.kind !== "loop")
    );
  }

  /** These cells, all inside them, and all that must end before they start. */
  upstream(ids: Iterable<CellId>): Set<CellId> {
    const found = new Set([...ids].flatMap((id) => this.subtree(id)));
    const followed = new Set<CellId>();
    for (const id of found) {
      for (const waiter of [id, ...this.containers(id)]) {
        if (followed.has(waiter)) continue;
        followed.add(waiter);
        for (const { from } of this.#cells.get(waiter)?.edges ?? []) {
          if (!found.has(from)) for (const inner of this.subtree(from)) found.add(inner);
        }
      }
    }
    return found;
  }

  /** This cell, all inside it, and all that waits for it. */
  downstream(id: CellId): Set<CellId> {
    const waiters = new Map<CellId, CellId[]>();
    for (const cell of this.#cells.values()) {
      for (const { from } of cell.edges) {
        const known = waiters.get(from);
        if (known) known.push(cell.id);
        else waiters.set(from, [cell.id]);
      }
    }
    const found = new Set(this.subtree(id));
    const followed = new Set<CellId>();
    for (const ended of found) {
      for (const source of [ended, ...this.containers(ended)]) {
        if (followed.has(source)) continue;
        followed.add(source);
        for (const waiter of waiters.get(source) ?? []) for (const inner of this.subtree(waiter)) found.add(inner);
      }
    }
    return found;
  }

  /** A deploy does not run without its rollback: adds each handler that needs nothing but these cells. */
  withHandlers(ids: Set<CellId>): Set<CellId> {
    for (const cell of this.#cells.values()) {
      if (cell.handler && cell.edges.length > 0 && cell.edges.every(({ from }) => ids.has(from))) {
        for (const inner of this.subtree(cell.id)) ids.add(inner);
      }
    }
    return ids;
  }
}
