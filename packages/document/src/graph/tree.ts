import type { Cell, CellId, Edge, Span } from "../model.ts";

/** The cells of a document, and the ways up through their containers. */
export class Tree {
  readonly all: Cell[];
  readonly top: Cell[];
  readonly byId: Map<CellId, Cell>;

  constructor(byId: Map<CellId, Cell>) {
    this.byId = byId;
    this.all = [...byId.values()];
    this.top = this.all.filter((cell) => cell.parent === undefined);
  }

  parentOf(cell: Cell): Cell | undefined {
    return cell.parent === undefined ? undefined : this.byId.get(cell.parent);
  }

  /** The cell that an edge comes from. Edges are only ever made from cells that exist. */
  sourceOf(edge: Edge): Cell {
    const cell = this.byId.get(edge.from);
    if (!cell) throw new Error(`An edge comes from ${edge.from}, which is no cell`);
    return cell;
  }

  /** `cell`, or the container of it, that is a child of `parent`. */
  ancestorIn(parent: CellId | undefined, cell: Cell): Cell | undefined {
    let at: Cell | undefined = cell;
    while (at && at.parent !== parent) at = this.parentOf(at);
    return at;
  }

  /** The containers of `cell` that `outsider` is not inside, innermost first. */
  wallsBetween(cell: Cell, outsider: Cell): Cell[] {
    const walls: Cell[] = [];
    if (cell.parent === outsider.parent) return walls;
    for (let at = this.parentOf(cell); at && !this.ancestorIn(at.id, outsider); at = this.parentOf(at)) walls.push(at);
    return walls;
  }
}

/** Where an option's value is written, or else the cell's opening line. */
export function optionSpan({ syntax }: Cell, name: string): Span {
  const attribute = syntax.attributes.find((each) => each.name === name);
  return attribute?.value ?? attribute?.span ?? syntax.opening;
}
