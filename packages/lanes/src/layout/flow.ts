import type { GraphEdge, GraphNode, Repeat, WorkflowGraph } from "../graph/model.ts";
import { groupBy, inEdgeOrder } from "../graph/order.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type Point = [x: number, y: number];

export interface FlowLayout {
  width: number;
  height: number;
  lanes: Map<string, Box>;
  nodes: Map<string, Box>;
  /** Right-angled lines that pass through no node. */
  routes: Map<GraphEdge | Repeat, Point[]>;
}

export const FLOW = {
  margin: 12,
  laneWidth: 180,
  laneGap: 14,
  laneHeader: 28,
  padding: 12,
  nodeHeight: 46,
  pillHeight: 28,
  rowGap: 46,
} as const;

/** Containers, items, rounds and subagents are drawn smaller than cells that work. */
export function isPill({ opens, kind }: GraphNode): boolean {
  return opens === true || kind === "subagent" || kind === "item";
}

/** Each node's row: below all that it waits for, and no higher than `least` says, which may come from ELK. */
export function rowsOf({ nodes, edges }: WorkflowGraph, least?: ReadonlyMap<string, number>): Map<string, number> {
  const chained = [...groupBy(nodes, ({ lane }) => lane).values()].flatMap((lane) =>
    lane.slice(1).map(({ id }, index) => ({ from: lane[index]?.id ?? "", to: id })),
  );
  const incoming = groupBy([...chained, ...edges], ({ to }) => to);
  const before = (id: string): string[] => incoming.get(id)?.map(({ from }) => from) ?? [];
  const rows = new Map<string, number>();
  for (const id of inEdgeOrder(
    nodes.map((node) => node.id),
    before,
  )) {
    rows.set(
      id,
      before(id).reduce((row, from) => Math.max(row, (rows.get(from) ?? -1) + 1), least?.get(id) ?? 0),
    );
  }
  // Only a cycle can leave two nodes of a lane in one row.
  for (const { from, to } of chained) rows.set(to, Math.max(rows.get(to) ?? 0, (rows.get(from) ?? 0) + 1));
  return rows;
}

interface Stretch {
  first: GraphNode;
  last: GraphNode;
  /** The rows that the lane needs: those of its nodes, and those that its edges run down. */
  top: number;
  bottom: number;
  column: number;
}

/** Puts lanes side by side, and lets a lane take the column of one that has ended. */
function packLanes({ lanes, nodes, edges }: WorkflowGraph, rowOf: (id: string) => number): Map<string, Stretch> {
  const stretches = new Map<string, Stretch>();
  const byNode = new Map<string, Stretch>();
  for (const [lane, own] of groupBy(nodes, (node) => node.lane)) {
    const [first, last] = [own[0], own.at(-1)];
    if (!first || !last) continue;
    const stretch = { first, last, top: rowOf(first.id), bottom: rowOf(last.id), column: 0 };
    stretches.set(lane, stretch);
    for (const { id } of own) byNode.set(id, stretch);
  }
  for (const { from, to, kind } of edges) {
    const [source, target] = [byNode.get(from), byNode.get(to)];
    if (kind === "data" || !source || !target) continue;
    if (source.last.id === from) source.bottom = Math.max(source.bottom, rowOf(to) - 1);
    else if (target.first.id === to) target.top = Math.min(target.top, rowOf(from) + 1);
  }
  const [main, ...others] = lanes.flatMap(({ id }) => stretches.get(id) ?? []);
  const bottoms = [main ? Infinity : -1];
  for (const stretch of others.toSorted((a, b) => a.top - b.top)) {
    const free = bottoms.findIndex((bottom) => bottom < stretch.top);
    stretch.column = free === -1 ? bottoms.length : free;
    bottoms[stretch.column] = stretch.bottom;
  }
  return stretches;
}

/** Lanes as columns, with work going down. */
export function layoutFlow(graph: WorkflowGraph, least?: ReadonlyMap<string, number>): FlowLayout {
  const { margin, laneWidth, laneGap, laneHeader, padding, nodeHeight, pillHeight, rowGap } = FLOW;
  const rows = rowsOf(graph, least);
  const rowOf = (id: string): number => rows.get(id) ?? 0;
  const stretches = packLanes(graph, rowOf);

  const heights: number[] = [];
  for (const node of graph.nodes)
    heights[rowOf(node.id)] = Math.max(heights[rowOf(node.id)] ?? 0, isPill(node) ? pillHeight : nodeHeight);
  // A row in which a lane starts has room above it for that lane's title.
  const titled = new Set([...stretches.values()].map(({ first }) => rowOf(first.id)));
  const tops: number[] = [];
  let y: number = margin - BEND;
  for (let row = 0; row < heights.length; row++) {
    tops[row] = y += titled.has(row) ? laneHeader + BEND + (row === 0 ? 0 : BEND) : rowGap - BEND;
    y += heights[row] ?? 0;
  }
  const below = (row: number): number => (tops[row] ?? 0) + (heights[row] ?? 0);
  const left = (column: number): number => margin + column * (laneWidth + laneGap);

  const nodes = new Map<string, Box>();
  for (const node of graph.nodes) {
    const x = left(stretches.get(node.lane)?.column ?? 0) + padding;
    nodes.set(node.id, {
      x,
      y: tops[rowOf(node.id)] ?? 0,
      width: laneWidth - 2 * padding,
      height: isPill(node) ? pillHeight : nodeHeight,
    });
  }
  const lanes = new Map<string, Box>();
  for (const [id, { first, last, column }] of stretches) {
    const top = column === 0 ? margin : (tops[rowOf(first.id)] ?? 0) - laneHeader;
    lanes.set(id, {
      x: left(column),
      y: top,
      width: laneWidth,
      height: (column === 0 ? y + padding : below(rowOf(last.id)) + 8) - top,
    });
  }

  const laneOf = new Map(graph.nodes.map(({ id, lane }) => [id, stretches.get(lane)]));
  const nextInLane = new Map(
    [...groupBy(graph.nodes, ({ lane }) => lane).values()].flatMap((own) =>
      own.map(({ id }, index) => [id, own[index + 1]?.id] as const),
    ),
  );
  const routes = new Map<GraphEdge | Repeat, Point[]>();
  for (const edge of graph.edges) {
    const [source, target] = [nodes.get(edge.from), nodes.get(edge.to)];
    if (!source || !target) continue;
    const start: Point = [source.x + source.width / 2, source.y + source.height];
    const end: Point = [target.x + target.width / 2, target.y];
    const [leaving, arriving] = [below(rowOf(edge.from)) + BEND, below(rowOf(edge.to) - 1) + BEND];
    const across = (at: number): Point[] => [start, [start[0], at], [end[0], at], end];
    if (edge.kind === "data" || rowOf(edge.to) <= rowOf(edge.from))
      routes.set(edge, alongside(source, target, leaving, arriving));
    else if (nextInLane.get(edge.from) === edge.to) routes.set(edge, [start, end]);
    else if (laneOf.get(edge.from)?.last.id === edge.from || leaving === arriving) routes.set(edge, across(arriving));
    else if (laneOf.get(edge.to)?.first.id === edge.to) routes.set(edge, across(leaving));
    else routes.set(edge, alongside(source, target, leaving, arriving));
  }
  for (const repeat of graph.repeats) {
    const [source, target] = [nodes.get(repeat.from), nodes.get(repeat.to)];
    if (!source || !target) continue;
    const [side, under, middle] = [target.x - padding + 3, below(rowOf(repeat.from)) + 6, target.y + target.height / 2];
    routes.set(repeat, [
      [source.x + 20, source.y + source.height],
      [source.x + 20, under],
      [side, under],
      [side, middle],
      [target.x, middle],
    ]);
  }

  const width =
    [...lanes.values()].reduce<number>((widest, lane) => Math.max(widest, lane.x + lane.width), laneWidth) + margin;
  return { width, height: y + padding + margin, lanes, nodes, routes };
}

/** How far below a row its edges turn. */
const BEND = 15;

/** Down the gap to the right of the source's lane, where no node is. */
function alongside(source: Box, target: Box, leaving: number, arriving: number): Point[] {
  const [out, into] = [source.x + source.width - 20, target.x + target.width - 20];
  const gap = source.x + source.width + FLOW.padding - 4;
  const [start, end]: [Point, Point] = [
    [out, source.y + source.height],
    [into, target.y],
  ];
  if (leaving === arriving) return out === into ? [start, end] : [start, [out, leaving - 5], [into, leaving - 5], end];
  return [start, [out, leaving - 5], [gap, leaving - 5], [gap, arriving - 5], [into, arriving - 5], end];
}

/** An SVG path through the points, with rounded corners. */
export function pathThrough(points: Point[], radius = 7): string {
  const toward = ([x, y]: Point, [towardX, towardY]: Point): string => {
    const length = Math.hypot(towardX - x, towardY - y);
    const share = length === 0 ? 0 : Math.min(radius, length / 2) / length;
    return `${x + (towardX - x) * share} ${y + (towardY - y) * share}`;
  };
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.join(" ")}`;
    return `L${toward(point, before)}Q${point.join(" ")} ${toward(point, after)}`;
  });
  return steps.join("");
}
