import { BEND, type Box, FLOW, type Point } from "./flow.ts";

/** A line between two nodes that have been dragged from their places. */
export function routeBetween(source: Box, target: Box): Point[] {
  const start: Point = [source.x + source.width / 2, source.y + source.height];
  const end: Point = [target.x + target.width / 2, target.y];
  const [leaving, arriving] = [start[1] + BEND, end[1] - BEND];
  if (end[1] > start[1]) {
    const turn = Math.max(arriving, (start[1] + end[1]) / 2);
    return [start, [start[0], turn], [end[0], turn], end];
  }
  const side = target.x > source.x ? target.x - FLOW.padding : target.x + target.width + FLOW.padding;
  return [start, [start[0], leaving], [side, leaving], [side, arriving], [end[0], arriving], end];
}

/** The arrowhead at the end of a route, as an SVG path. */
export function tipOf(route: Point[]): string {
  const [[fromX, fromY] = [0, 0], [x, y] = [0, 0]] = route.slice(-2);
  return Math.abs(x - fromX) > Math.abs(y - fromY) ? `M${x} ${y}l${x > fromX ? -5 : 5}-3v6z` : `M${x} ${y}l-3-5h6z`;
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
