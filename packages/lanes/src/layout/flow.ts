import type { GraphEdge, GraphNode, Repeat, WorkflowGraph } from "../graph/model.ts";
import { inEdgeOrder } from "../graph/order.ts";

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
  /** A lane has a `title` unless its first node says the same. */
  lanes: Map<string, Box & { title?: string }>;
  nodes: Map<string, Box>;
  /** Right-angled lines that pass through no node but the subagents that hang under their source. */
  routes: Map<GraphEdge | Repeat, Point[]>;
}

export const FLOW = {
  margin: 8,
  laneWidth: 196,
  /** Three such lanes fit the notebook's panel. */
  narrowLane: 130,
  laneGap: 6,
  laneHeader: 26,
  padding: 8,
  nodeHeight: 42,
  /** In a lane narrower than `roomyLane`, a title gets a second line. */
  roomyLane: 170,
  tallNode: 54,
  pillHeight: 24,
  pillGap: 6,
  rowGap: 28,
} as const;

/** How far below a row its edges turn. */
export const BEND = FLOW.rowGap / 2;
/** How far a lane reaches above its first node and below its last. */
const LIP = 7;

/** Containers, items, rounds and subagents are drawn smaller than cells that work. */
export function isPill({ opens, kind }: GraphNode): boolean {
  return opens === true || kind === "subagent" || kind === "item";
}

/** Each node's row: below all that it waits for, and no higher than `least` says, which may come from ELK. */
export function rowsOf({ nodes, edges }: WorkflowGraph, least?: ReadonlyMap<string, number>): Map<string, number> {
  const chained = [...Map.groupBy(nodes, ({ lane }) => lane).values()].flatMap((lane) =>
    lane.slice(1).map(({ id }, index) => ({ from: lane[index]?.id ?? "", to: id })),
  );
  const incoming = Map.groupBy([...chained, ...edges], ({ to }) => to);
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
  for (const [lane, own] of Map.groupBy(nodes, (node) => node.lane)) {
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

/** The graph without the subagents that are drawn under their cells, and so take no row or column. */
export function backboneOf(graph: WorkflowGraph): WorkflowGraph {
  const hanging = new Set(graph.nodes.filter(({ depth }) => depth !== undefined).map(({ id }) => id));
  return {
    ...graph,
    nodes: graph.nodes.filter(({ id }) => !hanging.has(id)),
    edges: graph.edges.filter(({ to }) => !hanging.has(to)),
  };
}

/** Lanes as columns, with work going down. They narrow, up to a point, to fit into the width of `room`. */
export function layoutFlow(whole: WorkflowGraph, least?: ReadonlyMap<string, number>, room = Infinity): FlowLayout {
  const { margin, narrowLane, laneGap, laneHeader, padding, pillHeight, pillGap, rowGap } = FLOW;
  const graph = backboneOf(whole);
  const rows = rowsOf(graph, least);
  const rowOf = (id: string): number => rows.get(id) ?? 0;
  const stretches = packLanes(graph, rowOf);
  const columns = [...stretches.values()].reduce((count, { column }) => Math.max(count, column + 1), 1);
  const share = Math.floor((room - 2 * margin + laneGap) / columns) - laneGap;
  const laneWidth = Math.max(narrowLane, Math.min(FLOW.laneWidth, share));
  const nodeHeight = laneWidth < FLOW.roomyLane ? FLOW.tallNode : FLOW.nodeHeight;

  const hanging = Map.groupBy(whole.nodes, ({ depth, container }) => (depth === undefined ? undefined : container));
  const heightOf = (node: GraphNode): number => (isPill(node) ? pillHeight : nodeHeight);
  const heights: number[] = [];
  for (const node of graph.nodes) {
    const height = heightOf(node) + (hanging.get(node.id)?.length ?? 0) * (pillHeight + pillGap);
    heights[rowOf(node.id)] = Math.max(heights[rowOf(node.id)] ?? 0, height);
  }
  const titles = new Map(
    graph.lanes.flatMap(({ id, title, worker }) => {
      const { first, column } = stretches.get(id) ?? {};
      const told = [(column === 0 || title !== first?.title) && title, worker].filter(Boolean).join(" · ");
      return first && told ? [[first.id, told] as const] : [];
    }),
  );
  const titledRows = new Set([...titles.keys()].map(rowOf));
  const tops: number[] = [];
  let y: number = margin + LIP - rowGap;
  for (let row = 0; row < heights.length; row++) {
    tops[row] = y += rowGap + (titledRows.has(row) ? laneHeader - (row === 0 ? LIP : 0) : 0);
    y += heights[row] ?? 0;
  }
  const below = (row: number): number => (tops[row] ?? 0) + (heights[row] ?? 0);
  const left = (column: number): number => margin + column * (laneWidth + laneGap);
  const height = Math.max(y, 0) + BEND + margin;

  const nodes = new Map<string, Box>();
  const lanes: FlowLayout["lanes"] = new Map();
  for (const [id, { first, last, column }] of stretches) {
    const title = titles.get(first.id);
    const top = column === 0 ? margin : (tops[rowOf(first.id)] ?? 0) - (title ? laneHeader : LIP);
    const bottom = column === 0 ? height - margin : below(rowOf(last.id)) + LIP;
    lanes.set(id, { x: left(column), y: top, width: laneWidth, height: bottom - top, title });
  }
  for (const node of graph.nodes) {
    const x = left(stretches.get(node.lane)?.column ?? 0) + padding;
    const box = { x, y: tops[rowOf(node.id)] ?? 0, width: laneWidth - 2 * padding, height: heightOf(node) };
    nodes.set(node.id, box);
    for (const [place, { id, lane, depth = 1 }] of (hanging.get(node.id) ?? []).entries()) {
      const indent = Math.min(depth, 3) * padding;
      const top = box.y + box.height + pillGap + place * (pillHeight + pillGap);
      const under = { x: x + indent, y: top, width: box.width - indent, height: pillHeight };
      nodes.set(id, under);
      lanes.set(lane, under);
    }
  }

  const laneOf = new Map(graph.nodes.map(({ id, lane }) => [id, stretches.get(lane)]));
  const nextInLane = new Map(
    [...Map.groupBy(graph.nodes, ({ lane }) => lane).values()].flatMap((own) =>
      own.map(({ id }, index) => [id, own[index + 1]?.id] as const),
    ),
  );
  const routes = new Map<GraphEdge | Repeat, Point[]>();
  for (const edge of graph.edges) {
    const [source, target] = [nodes.get(edge.from), nodes.get(edge.to)];
    if (!source || !target) continue;
    const start: Point = [source.x + source.width / 2, source.y + source.height];
    // An edge stops short of a lane's title, rather than cross it.
    const end: Point = [target.x + target.width / 2, target.y - (titles.has(edge.to) ? laneHeader : 0)];
    const [leaving, arriving] = [below(rowOf(edge.from)) + BEND, below(rowOf(edge.to) - 1) + BEND];
    const across = (at: number): Point[] => [start, [start[0], at], [end[0], at], end];
    if (edge.kind === "data" || rowOf(edge.to) <= rowOf(edge.from))
      routes.set(edge, alongside(source, target, leaving, arriving));
    else if (nextInLane.get(edge.from) === edge.to) routes.set(edge, [start, end]);
    else if (laneOf.get(edge.from)?.last.id === edge.from || leaving === arriving) routes.set(edge, across(arriving));
    else if (laneOf.get(edge.to)?.first.id === edge.to) routes.set(edge, across(leaving));
    else routes.set(edge, intoSide(source, target, leaving));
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

  return { width: left(columns) - laneGap + margin, height, lanes, nodes, routes };
}

/** Past the nodes above the target, down the gap beside its lane. */
function intoSide(source: Box, target: Box, leaving: number): Point[] {
  const [middle, level] = [source.x + source.width / 2, target.y + target.height / 2];
  const reach = FLOW.padding + FLOW.laneGap / 2;
  const [gap, side] =
    source.x < target.x ? [target.x - reach, target.x] : [target.x + target.width + reach, target.x + target.width];
  return [
    [middle, source.y + source.height],
    [middle, leaving],
    [gap, leaving],
    [gap, level],
    [side, level],
  ];
}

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
