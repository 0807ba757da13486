import {
  type Box,
  type FlowLayout,
  type GraphEdge,
  type GraphNode,
  isPill,
  pathThrough,
  type Point,
  type Repeat,
  routeBetween,
  tipOf,
  type WorkflowGraph,
} from "@lanebook/lanes";
import { type Edge, type Node, Position } from "@xyflow/react";
import { shallow } from "zustand/shallow";
import { classes } from "../../ui/classes.ts";

/** How far nodes have been dragged from where the layout puts them, so that they still make way for new cells. */
export type Offsets = ReadonlyMap<string, Point>;

/** What the view's owner says of one node. */
export interface Traits {
  /** It is a cell of the open document, so edges can be drawn from it and to it. */
  editable?: boolean;
  /** Its first error. */
  problem?: string;
  /** Its result is out of date. */
  stale?: boolean;
  /** It has a button that shows more or less of it, with this label. */
  toggle?: string;
  open?: boolean;
}

export type StepData = Pick<GraphNode, "kind" | "title" | "detail" | "status"> & Traits & { pill: boolean };
export type StepNode = Node<StepData & Record<string, unknown>, "step">;
export type LaneNode = Node<{ title?: string }, "lane">;
export type FlowNode = StepNode | LaneNode;
export type FlowEdge = Edge<{ path: string; tip: string }, "route">;

export interface Drawing {
  graph: WorkflowGraph;
  layout: FlowLayout;
  offsets?: Offsets;
  /** The edges that show only for the selected node. */
  asides: ReadonlySet<GraphEdge>;
  isSelected: (node: GraphNode) => boolean;
  traitsOf?: (node: GraphNode) => Traits;
}

export function edgeId({ from, to, kind, via }: GraphEdge): string {
  return JSON.stringify([from, to, kind === "data", via]);
}

/** A subagent that hangs under a cell moves with it. */
export function boxOf({ layout, offsets }: Pick<Drawing, "layout" | "offsets">, node: GraphNode): Box {
  const box = layout.nodes.get(node.id) ?? { x: 0, y: 0, width: 0, height: 0 };
  const offset = offsets?.get(node.depth === undefined ? node.id : (node.container ?? ""));
  return offset ? { ...box, x: box.x + offset[0], y: box.y + offset[1] } : box;
}

/** With its size and its handles given, React Flow need not measure a node before it draws its edges. */
function placed({ x, y, width, height }: Box): Pick<Node, "position" | "width" | "height" | "measured" | "handles"> {
  return {
    position: { x, y },
    width,
    height,
    measured: { width, height },
    handles: [
      { type: "target", position: Position.Top, x: width / 2, y: 0 },
      { type: "source", position: Position.Bottom, x: width / 2, y: height },
    ],
  };
}

const marked = (attributes: Record<string, string | undefined>): Node["domAttributes"] => attributes;

export function nodesOf(drawing: Drawing): FlowNode[] {
  const { graph, layout, isSelected, traitsOf } = drawing;
  const hanging = new Set(graph.nodes.filter(({ depth }) => depth !== undefined).map(({ lane }) => lane));
  const lanes = [...layout.lanes]
    .filter(([id]) => !hanging.has(id))
    .map(([id, box]): LaneNode => ({
      id: `lane ${id}`,
      type: "lane",
      ...placed(box),
      data: { title: box.title },
      zIndex: -1,
      draggable: false,
      connectable: false,
      domAttributes: marked({ "data-lane": id }),
    }));
  const steps = graph.nodes.map((node): StepNode => {
    const { id, kind, title, detail, status, depth, lane } = node;
    return {
      id,
      type: "step",
      ...placed(boxOf(drawing, node)),
      data: { kind, title, detail, status, pill: isPill(node), ...traitsOf?.(node) },
      className: classes(isSelected(node) && "chosen"),
      draggable: depth === undefined ? undefined : false,
      domAttributes: depth === undefined ? undefined : marked({ "data-lane": lane }),
    };
  });
  return [...lanes, ...steps];
}

const DONE = new Set<GraphNode["status"]>(["succeeded", "failed", "running", "waiting"]);

export function edgesOf(drawing: Drawing): FlowEdge[] {
  const { graph, layout, offsets, asides, isSelected } = drawing;
  const byId = new Map(graph.nodes.map((node) => [node.id, node]));
  const selected = new Set(graph.nodes.filter(isSelected).map(({ id }) => id));
  const drawn = (
    link: GraphEdge | Repeat,
    id: string,
    look: (from: GraphNode, to: GraphNode) => string,
  ): FlowEdge[] => {
    const [from, to, laid] = [byId.get(link.from), byId.get(link.to), layout.routes.get(link)];
    if (!from || !to || !laid) return [];
    const isMoved = offsets?.has(from.id) || offsets?.has(to.id);
    const route = isMoved ? routeBetween(boxOf(drawing, from), boxOf(drawing, to)) : laid;
    const data = { path: pathThrough(route), tip: tipOf(route) };
    const ariaLabel = `Edge from ${from.title} to ${to.title}`;
    return [{ id, type: "route", source: from.id, target: to.id, className: look(from, to), ariaLabel, data }];
  };
  const edges = graph.edges.flatMap((edge) => {
    const { kind, on, why, inferred } = edge;
    const isNear = selected.has(edge.to) || selected.has(edge.via ?? edge.from);
    if (asides.has(edge) && !isNear) return [];
    return drawn(edge, edgeId(edge), (from, to) =>
      classes(
        kind,
        on,
        inferred && "inferred",
        (why === "handler" || why === "final") && "faint",
        DONE.has(from.status) && DONE.has(to.status) && "taken",
        to.status === "running" && !to.opens && kind !== "data" && "live",
      ),
    );
  });
  return [
    ...edges,
    ...graph.repeats.flatMap((repeat) => drawn(repeat, `repeat ${repeat.from} ${repeat.to}`, () => "repeat")),
  ];
}

function isSame<Element extends FlowNode | FlowEdge>(a: Element, b: Element): boolean {
  const names = Object.keys(b) as (keyof Element)[];
  // A node's handles follow from its size.
  return names.every((name) => name === "handles" || shallow(a[name], b[name]));
}

/** Gives a function that swaps each element for its twin in the last list, so that React Flow redraws only what changed. */
export function createRecycler<Element extends FlowNode | FlowEdge>(): (elements: Element[]) => Element[] {
  let last = new Map<string, Element>();
  return (elements) => {
    const kept = elements.map((element) => {
      const old = last.get(element.id);
      return old && isSame(old, element) ? old : element;
    });
    last = new Map(kept.map((element) => [element.id, element]));
    return [...last.values()];
  };
}
