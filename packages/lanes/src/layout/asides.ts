import type { GraphEdge, WorkflowGraph } from "../graph/model.ts";

/**
 * The edges that a picture reads better without, as long as others lead to their nodes: references, waits for
 * reviewed work, and a wait for a handler that is not the last of its lane.
 */
export function asidesOf({ nodes, edges }: WorkflowGraph): Set<GraphEdge> {
  const laneOf = new Map(nodes.map(({ id, lane }) => [id, lane]));
  const lasts = new Set(new Map(nodes.map(({ id, lane }) => [lane, id])).values());
  const isAside = ({ from, to, kind, why }: GraphEdge): boolean =>
    kind === "data" ||
    why === "final" ||
    (why === "handler" && !lasts.has(from) && laneOf.get(from) !== laneOf.get(to));
  const led = new Set(edges.filter((edge) => !isAside(edge)).map(({ to }) => to));
  return new Set(edges.filter((edge) => isAside(edge) && led.has(edge.to)));
}

/** For a picture in which nothing can be selected. It keeps each reference that does not run beside another edge. */
export function edgesToPrint(graph: WorkflowGraph): GraphEdge[] {
  const followed = new Set(graph.edges.filter(({ kind }) => kind !== "data").map(({ from, to }) => `${from} ${to}`));
  const asides = asidesOf(graph);
  return graph.edges.filter((edge) =>
    edge.kind === "data" ? !followed.has(`${edge.from} ${edge.to}`) : !asides.has(edge),
  );
}
