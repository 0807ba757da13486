import type { Box, GraphEdge, Point, Repeat } from "@lanebook/lanes";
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
const STEP_PX = 160;

/** What the viewport shows, and a little more. */
export function regionOf({ x, y, zoom }: Viewport, { width, height }: Size): Region {
  const step = STEP_PX * 2 ** Math.round(-Math.log2(zoom));
  const [left, top] = [(Math.floor(-x / zoom / step) - 1) * step, (Math.floor(-y / zoom / step) - 1) * step];
  const across = (length: number): number => (Math.ceil(length / zoom / step) + 3) * step;
  return { left, top, right: left + across(width), bottom: top + across(height) };
}

/**
 * The part of a large drawing that shows in the region. React Flow can leave out what is off screen too, but it looks
 * at every node in each frame, and draws all the edges of a wide fan-out since they all start on screen.
 */
export function partIn<Whole extends Pick<Drawing, "graph" | "layout" | "offsets">>(
  whole: Whole,
  region: Region,
): Whole {
  const { graph, layout, offsets } = whole;
  const { left, top, right, bottom } = region;
  const shows = (box: Box | undefined): boolean =>
    box !== undefined && box.x < right && box.x + box.width > left && box.y < bottom && box.y + box.height > top;
  const clamp = ([x, y]: Point): Point => [Math.max(left, Math.min(x, right)), Math.max(top, Math.min(y, bottom))];
  const ends = new Set(offsets?.keys());
  const shapes = new Set<string>();

  function isDrawn(link: GraphEdge | Repeat): boolean {
    if (!offsets?.has(link.from) && !offsets?.has(link.to)) {
      const route = layout.routes.get(link) ?? [];
      if (route.every(([, y]) => y < top) || route.every(([, y]) => y > bottom)) return false;
      if (route.every(([x]) => x < left) || route.every(([x]) => x > right)) return false;
      // Of the edges that run along one line through the region, one is enough.
      const shape = `${"on" in link && link.on} ${route.map(clamp).join(" ")}`;
      if (shapes.has(shape)) return false;
      shapes.add(shape);
    }
    ends.add(link.from).add(link.to);
    return true;
  }
  const [edges, repeats] = [graph.edges.filter(isDrawn), graph.repeats.filter(isDrawn)];
  const nodes = graph.nodes.filter(
    ({ id, depth, container = "" }) =>
      ends.has(id) || shows(layout.nodes.get(id)) || (depth !== undefined && offsets?.has(container)),
  );
  const lanes = new Map([...layout.lanes].filter(([, box]) => shows(box)));
  return { ...whole, graph: { ...graph, nodes, edges, repeats }, layout: { ...layout, lanes } };
}
