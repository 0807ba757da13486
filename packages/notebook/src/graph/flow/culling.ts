import type { Box, FlowLayout, GraphEdge, GraphNode, Point, Repeat, WorkflowGraph } from "@lanebook/lanes";
import type { Viewport } from "@xyflow/react";
import type { Size } from "../useSize.ts";
import type { Drawing } from "./elements.ts";

/** A part of the picture, by its edges. */
export interface Region {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** On screen. A pan changes what is drawn only once in this many pixels. */
const STEP_PX = 64;

/** What the viewport shows, and a little more. */
export function regionOf({ x, y, zoom }: Viewport, { width, height }: Size): Region {
  const step = STEP_PX * 2 ** Math.round(-Math.log2(zoom));
  const [left, top] = [(Math.floor(-x / zoom / step) - 1) * step, (Math.floor(-y / zoom / step) - 1) * step];
  const across = (length: number): number => (Math.ceil(length / zoom / step) + 3) * step;
  return { left, top, right: left + across(width), bottom: top + across(height) };
}

/** Where everything of a graph lies. It is worked out once, so that a pan only compares numbers. */
export interface Atlas {
  lanes: (Region & { id: string })[];
  nodes: (Region & { node: GraphNode })[];
  edges: (Region & { link: GraphEdge })[];
  repeats: (Region & { link: Repeat })[];
  /** Each node's place in `nodes`. */
  places: Map<string, number>;
}

export function atlasOf(graph: WorkflowGraph, layout: FlowLayout): Atlas {
  const nowhere = { x: NaN, y: NaN, width: 0, height: 0 };
  const around = ({ x, y, width, height }: Box = nowhere): Region => ({
    left: x,
    top: y,
    right: x + width,
    bottom: y + height,
  });
  function along<Link extends GraphEdge | Repeat>(link: Link): Region & { link: Link } {
    const spread = { link, left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const [x, y] of layout.routes.get(link) ?? []) {
      spread.left = Math.min(spread.left, x);
      spread.right = Math.max(spread.right, x);
      spread.top = Math.min(spread.top, y);
      spread.bottom = Math.max(spread.bottom, y);
    }
    return spread;
  }
  return {
    lanes: [...layout.lanes].map(([id, box]) => ({ id, ...around(box) })),
    nodes: graph.nodes.map((node) => ({ node, ...around(layout.nodes.get(node.id)) })),
    edges: graph.edges.map(along),
    repeats: graph.repeats.map(along),
    places: new Map(graph.nodes.map(({ id }, place) => [id, place])),
  };
}

/**
 * The part of a large drawing that shows in the region. React Flow can leave out what is off screen too, but it looks
 * at every node in each frame, and draws all the edges of a wide fan-out since they all start on screen.
 */
export function partIn<Whole extends Pick<Drawing, "graph" | "layout" | "offsets">>(
  whole: Whole,
  atlas: Atlas,
  { left, top, right, bottom }: Region,
): Whole {
  const { graph, layout } = whole;
  const moved = whole.offsets?.size ? whole.offsets : undefined;
  const shows = (other: Region): boolean =>
    other.top <= bottom && other.bottom >= top && other.left <= right && other.right >= left;
  const clamp = ([x, y]: Point): Point => [Math.max(left, Math.min(x, right)), Math.max(top, Math.min(y, bottom))];
  const ends = new Set([...(moved?.keys() ?? [])].map((id) => atlas.places.get(id)));
  const shapes = new Set<string>();

  function isDrawn(entry: Region & { link: GraphEdge | Repeat }): boolean {
    const { link } = entry;
    if (!moved?.has(link.from) && !moved?.has(link.to)) {
      if (!shows(entry)) return false;
      // Of the edges that run along one line through the region, one is enough.
      const shape = `${"on" in link && link.on} ${layout.routes.get(link)?.map(clamp).join(" ")}`;
      if (shapes.has(shape)) return false;
      shapes.add(shape);
    }
    ends.add(atlas.places.get(link.from)).add(atlas.places.get(link.to));
    return true;
  }
  const edges = atlas.edges.filter(isDrawn).map(({ link }) => link);
  const repeats = atlas.repeats.filter(isDrawn).map(({ link }) => link);
  const hangsFromMoved = ({ depth, container = "" }: GraphNode): boolean =>
    depth !== undefined && !!moved?.has(container);
  const nodes = atlas.nodes
    .filter((entry, place) => shows(entry) || ends.has(place) || (moved && hangsFromMoved(entry.node)))
    .map(({ node }) => node);
  const shownLanes = new Set(atlas.lanes.filter(shows).map(({ id }) => id));
  const lanes = new Map([...layout.lanes].filter(([id]) => shownLanes.has(id)));
  return { ...whole, graph: { ...graph, nodes, edges, repeats }, layout: { ...layout, lanes } };
}
