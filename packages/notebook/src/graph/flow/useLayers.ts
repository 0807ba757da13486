import { backboneOf, type WorkflowGraph } from "@lanebook/lanes";
import type { ELK } from "elkjs/lib/elk-api.js";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";
import { useEffect, useMemo, useState } from "react";

const PAUSE_MS = 400;
/** Past this ELK takes seconds, and its recursion can overflow. */
const MOST_NODES = 2000;

/** The quickest settings, and a layering that puts each node as early as it can start. */
const layoutOptions = {
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  "elk.edgeRouting": "POLYLINE",
  "elk.separateConnectedComponents": "false",
  "elk.layered.thoroughness": "1",
  "elk.layered.cycleBreaking.strategy": "DEPTH_FIRST",
  "elk.layered.layering.strategy": "LONGEST_PATH_SOURCE",
  "elk.layered.nodePlacement.strategy": "SIMPLE",
};

/** How many nodes there are, and each edge as the places of its ends. Titles, ids and statuses are no part of it. */
type Structure = [count: number, edges: [number, number][]];

/** One layout at a time, so that one that is out of date by its turn can be left out. */
let queue: Promise<unknown> = Promise.resolve();
let engine: Promise<ELK> | undefined;

async function layersOf([count, links]: Structure): Promise<number[]> {
  engine ??= import("elkjs/lib/elk-api.js").then(({ default: Engine }) => new Engine({ workerUrl }));
  const { children = [] } = await (
    await engine
  ).layout({
    id: "root",
    layoutOptions,
    children: Array.from({ length: count }, (_, place) => ({ id: `${place}`, width: 10, height: 10, y: 0 })),
    edges: links.map(([from, to], place) => ({ id: `edge ${place}`, sources: [`${from}`], targets: [`${to}`] })),
  });
  const tops = children.map(({ y = 0 }) => Math.round(y));
  const layers = new Map([...new Set(tops)].sort((a, b) => a - b).map((top, layer) => [top, layer]));
  return tops.map((top) => layers.get(top) ?? 0);
}

/** Each node's layer, once ELK has worked it out in its worker. The graph is drawn without them until then. */
export function useLayers(graph: WorkflowGraph): ReadonlyMap<string, number> | undefined {
  const { nodes, structure } = useMemo(() => {
    const backbone = backboneOf(graph);
    if (backbone.nodes.length > MOST_NODES || backbone.edges.length === 0) return { nodes: [] };
    const places = new Map(backbone.nodes.map(({ id }, place) => [id, place]));
    const links = backbone.edges.map(({ from, to }) => [places.get(from), places.get(to)]);
    return { nodes: backbone.nodes, structure: JSON.stringify([places.size, links]) };
  }, [graph]);
  const [found, setFound] = useState<{ structure: string; layers: number[] }>();
  useEffect(() => {
    if (structure === undefined) return;
    let isWanted = true;
    const timer = setTimeout(() => {
      queue = queue
        .then(
          async () => isWanted && setFound({ structure, layers: await layersOf(JSON.parse(structure) as Structure) }),
        )
        .catch((error: unknown) => console.warn("The graph keeps its first layout:", error));
    }, PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [structure]);
  return useMemo(
    () =>
      found && found.structure === structure
        ? new Map(nodes.map(({ id }, place) => [id, found.layers[place] ?? 0]))
        : undefined,
    [found, structure, nodes],
  );
}
