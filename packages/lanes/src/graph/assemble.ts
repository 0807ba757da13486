import { connect } from "./connect.ts";
import { type GraphEdge, type GraphNode, type Lane, MAIN_LANE, type WorkflowGraph } from "./model.ts";
import { inEdgeOrder } from "./order.ts";
import type { Graft, Step } from "./steps.ts";

/**
 * Gives each step a lane. A step carries on the lane of a node that it waits for, if that is still the lane's last,
 * and otherwise starts one. So each lane is a chain, and no two of its nodes can run at once.
 */
export function assemble(top: Step[]): WorkflowGraph {
  const { steps, edges, repeats } = connect(top);
  const byId = new Map(steps.map((step) => [step.node.id, step]));
  const graftOwners = new Map(
    steps.flatMap(({ node, graft }) => graft?.exits.map((exit) => [exit, node.id] as const) ?? []),
  );
  const ownerOf = (id: string): string => graftOwners.get(id) ?? id;
  const incoming = Map.groupBy(edges, ({ to }) => to);

  const isWithin = (step: Step | undefined, container: string | undefined): boolean =>
    step !== undefined && (step.node.id === container || isWithin(byId.get(step.node.container ?? ""), container));

  const lanes: Lane[] = [{ id: MAIN_LANE, title: MAIN_LANE }];
  const nodes: GraphNode[] = [];
  /** Each step's lane, by its place in `lanes`. */
  const places = new Map<string, number>();
  const tails = new Map<number, Step>();

  for (const id of inEdgeOrder(byId.keys(), (to) => incoming.get(to)?.map(({ from }) => ownerOf(from)) ?? [])) {
    const step = byId.get(id);
    if (!step) continue;
    const sources = (incoming.get(id) ?? []).map((edge) => ({
      edge,
      step: byId.get(ownerOf(edge.from)),
      place: places.get(ownerOf(edge.from)),
    }));
    const carriesOn = sources.filter(({ edge, step: source, place }) => {
      if (place === undefined || tails.get(place) !== source || step.ownLane) return false;
      // Handlers are side branches, and what only reads a cell leaves its lane to what follows it.
      const opensIt = edge.why === undefined;
      return edge.kind !== "data" && (step.handler ? source?.handler && !opensIt : opensIt || edge.why !== "handler");
    });
    // What follows a container goes back to its lane, as all inside it has ended by then.
    const returnsTo = sources.map(({ edge: { via, kind, why } }) => {
      const place =
        via === undefined || kind === "data" || why === "handler" || step.handler ? undefined : places.get(via);
      return place !== undefined && isWithin(tails.get(place), via) ? place : undefined;
    });
    let place = tails.size === 0 ? 0 : lowest([...carriesOn.map((source) => source.place), ...returnsTo]);
    if (place === undefined) {
      const origins = sources.map((source) => places.get(source.edge.via ?? "") ?? source.place);
      const parent = lanes[lowest(origins) ?? 0]?.id;
      place = lanes.push({ id: `lane:${id}`, title: step.node.title, parent }) - 1;
    }
    places.set(id, place);
    tails.set(place, step);
    const lane = lanes[place]?.id ?? MAIN_LANE;
    nodes.push({ ...step.node, lane });
    if (step.graft) attach(step.graft, lane, lanes, nodes);
  }

  settleKinds(edges, nodes);
  return {
    lanes,
    nodes,
    edges: [...edges, ...steps.flatMap(({ graft }) => graft?.edges ?? [])],
    repeats,
    warnings: [],
  };
}

function lowest(places: (number | undefined)[]): number | undefined {
  return places.reduce(
    (least, place) => (place !== undefined && place < (least ?? Infinity) ? place : least),
    undefined,
  );
}

function attach(graft: Graft, lane: string, lanes: Lane[], nodes: GraphNode[]): void {
  const placed = (id: string | undefined): string => (id === undefined || id === MAIN_LANE ? lane : id);
  for (const added of graft.lanes) if (added.id !== MAIN_LANE) lanes.push({ ...added, parent: placed(added.parent) });
  for (const node of graft.nodes) nodes.push({ ...node, lane: placed(node.lane) });
}

/** The branch that stays in its lane is part of the fan-out and the fan-in too. */
function settleKinds(edges: GraphEdge[], nodes: GraphNode[]): void {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const firsts = new Set([...Map.groupBy(nodes, ({ lane }) => lane).values()].map(([first]) => first?.id));
  const ordinary = edges.filter(
    ({ kind, why, on = "success" }) => kind !== "data" && why !== "handler" && on === "success",
  );
  const [outgoing, incoming] = [Map.groupBy(ordinary, ({ from }) => from), Map.groupBy(ordinary, ({ to }) => to)];
  const isOrdinary = new Set(ordinary);
  for (const edge of edges) {
    if (edge.kind === "data") continue;
    const crosses = byId.get(edge.from)?.lane !== byId.get(edge.to)?.lane;
    const joins = isOrdinary.has(edge) && (incoming.get(edge.to)?.length ?? 0) > 1;
    const forks = isOrdinary.has(edge) && (outgoing.get(edge.from)?.length ?? 0) > 1;
    if (crosses && firsts.has(edge.to) && (!joins || edge.why === undefined)) edge.kind = "spawn";
    else if (joins || crosses) edge.kind = "fan-in";
    else if (forks) edge.kind = "spawn";
  }
}
