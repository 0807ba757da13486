import type { WorkflowGraph } from "../graph/model.ts";
import { describePauses } from "../layout/pauses.ts";
import { layoutTimeline, lookOf, ticksBetween } from "../layout/timeline.ts";
import { element, INK, label, picture, STATUS_COLOURS, tooltip } from "./markup.ts";

const [WIDTH, NAMES, TOTALS, AXIS, TRACK, BAR] = [1000, 190, 160, 34, 22, 10];

export function timelineSvg(graph: WorkflowGraph): string {
  const { durationMs, tracks, connectors, pauses } = layoutTimeline(graph);
  const height = AXIS + tracks.length * TRACK + 12;
  const xOf = (ms: number): number => NAMES + (ms / durationMs) * (WIDTH - NAMES - TOTALS);
  const yOf = (track: number): number => AXIS + (track + 0.5) * TRACK;

  const axis = ticksBetween(0, durationMs, 8, pauses).map(
    ({ at, label: time }) =>
      element("path", { d: `M${xOf(at).toFixed(1)} ${AXIS - 6}V${height - 8}`, stroke: INK.faint }) +
      label(time, { x: xOf(at), y: AXIS - 12, fill: INK.muted, "text-anchor": "middle" }, 80, 11),
  );
  const lines = connectors.map(({ edge, from, to }) => {
    const [x1, x2] = [xOf(from.at).toFixed(1), xOf(to.at).toFixed(1)];
    const d =
      edge.kind === "spawn"
        ? `M${x1} ${yOf(from.track)}V${yOf(to.track)}H${x2}`
        : `M${x1} ${yOf(from.track)}H${x2}V${yOf(to.track)}`;
    return element("path", {
      d,
      fill: "none",
      stroke: INK.line,
      "stroke-width": 0.8,
      "stroke-dasharray": edge.inferred ? "3 3" : undefined,
    });
  });
  const lanes = tracks.map(({ lane, depth, bars, summary }, track) => {
    const y = yOf(track);
    const indent = 12 + Math.min(depth, 5) * 10;
    const drawn = bars.map(({ node, span, start, end }) => {
      const fill = STATUS_COLOURS[lookOf(span)];
      const box = { x: xOf(start), y: y - BAR / 2, width: Math.max(2, xOf(end) - xOf(start) - 1), height: BAR, rx: 2 };
      return element(
        "rect",
        { "data-node-id": node.id, ...box, fill, "fill-opacity": 0.75, stroke: node.critical ? INK.text : undefined },
        tooltip(node),
      );
    });
    const name = label(
      lane.worker ? `${lane.title} · ${lane.worker}` : lane.title,
      { x: indent, y: y + 4, fill: INK.text },
      NAMES - indent - 12,
      12,
    );
    const totals = label(summary, { x: WIDTH - 12, y: y + 4, fill: INK.muted, "text-anchor": "end" }, TOTALS - 20, 11);
    return element("g", { "data-lane": lane.id }, name + drawn.join("") + totals);
  });
  const bands = pauses.map(({ start, end }) =>
    element("rect", {
      x: xOf(start),
      y: AXIS - 6,
      width: xOf(end) - xOf(start),
      height: height - AXIS - 2,
      fill: INK.faint,
    }),
  );
  const legend = [
    element("rect", { x: NAMES, y: height, width: 14, height: BAR, rx: 2, fill: INK.faint }),
    label(describePauses(pauses), { x: NAMES + 20, y: height + 9, fill: INK.muted }, WIDTH / 2, 11),
  ];
  const parts = [...bands, ...axis, ...lines, ...lanes];
  return pauses.length > 0 ? picture(WIDTH, height + TRACK, [...parts, ...legend]) : picture(WIDTH, height, parts);
}
