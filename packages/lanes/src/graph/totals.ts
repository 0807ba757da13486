import type { GraphNode, Lane, WorkflowGraph } from "./model.ts";

function startOf({ spans }: GraphNode): number | undefined {
  return spans?.[0]?.startedAt;
}

/** `Infinity` while it is still going. */
function endOf({ spans = [] }: GraphNode): number | undefined {
  return spans.length === 0
    ? undefined
    : spans.reduce((last, { endedAt = Infinity }) => Math.max(last, endedAt), -Infinity);
}

type Spend = Pick<GraphNode, "costUsd" | "costIncomplete" | "tokens">;

/** Each part is absent unless some node has it. */
export function spendOf(nodes: GraphNode[]): Spend {
  const total: Spend = {};
  for (const { costUsd, costIncomplete, tokens } of nodes) {
    if (costUsd !== undefined) total.costUsd = (total.costUsd ?? 0) + costUsd;
    if (costIncomplete) total.costIncomplete = true;
    if (tokens) {
      const { input = 0, output = 0 } = total.tokens ?? {};
      total.tokens = { input: input + tokens.input, output: output + tokens.output };
    }
  }
  return total;
}

function withTotals(lane: Lane, nodes: GraphNode[]): Lane {
  const total: Lane = { ...lane, ...spendOf(nodes) };
  let endedAt: number | undefined;
  for (const node of nodes) {
    const [start, end] = node.opens && node.kind !== "item" ? [] : [startOf(node), endOf(node)];
    if (start !== undefined) total.startedAt = Math.min(start, total.startedAt ?? start);
    if (end !== undefined) endedAt = Math.max(end, endedAt ?? end);
  }
  return endedAt === undefined || endedAt === Infinity ? total : { ...total, endedAt };
}

/** From the node that ended last, back through whichever of those it waited for ended last. */
function markCriticalPath({ nodes, edges }: WorkflowGraph): void {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const incoming = Map.groupBy(edges, ({ to }) => to);
  // A node that did no work passes the question on to those before it.
  const ends = new Map<GraphNode, number>();
  const sourcesOf = (node: GraphNode): GraphNode[] =>
    (incoming.get(node.id) ?? []).flatMap(({ from }) => byId.get(from) ?? []);
  const latest = (among: GraphNode[]): GraphNode | undefined =>
    among.reduce<GraphNode | undefined>(
      (best, node) => (best && (ends.get(best) ?? -Infinity) > (ends.get(node) ?? -Infinity) ? best : node),
      undefined,
    );
  const workEnd = (node: GraphNode): number | undefined => (node.opens ? undefined : endOf(node));
  for (const node of nodes) {
    const before = workEnd(node) === undefined ? latest(sourcesOf(node)) : undefined;
    ends.set(node, workEnd(node) ?? (before && ends.get(before)) ?? -Infinity);
  }
  const seen = new Set<GraphNode>();
  for (let node = latest(nodes); node && !seen.has(node); node = latest(sourcesOf(node))) {
    seen.add(node);
    if (workEnd(node) !== undefined) node.critical = true;
  }
}

/** Adds each lane's time, cost and tokens, and marks the critical path. */
export function withTimings(graph: WorkflowGraph): WorkflowGraph {
  markCriticalPath(graph);
  const byLane = Map.groupBy(graph.nodes, ({ lane }) => lane);
  return { ...graph, lanes: graph.lanes.map((lane) => withTotals(lane, byLane.get(lane.id) ?? [])) };
}
