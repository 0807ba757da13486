import type { CellStatus } from "@lanebook/engine";
import type { GraphEdge, GraphNode, WorkflowGraph } from "../graph/model.ts";
import { edgesToPrint } from "../layout/asides.ts";
import { type Box, isPill, layoutFlow, type Point } from "../layout/flow.ts";
import { pathThrough, tipOf } from "../layout/routes.ts";
import { element, INK, KIND_COLOURS, label, picture, STATUS_COLOURS, tooltip } from "./markup.ts";

/** A status is a shape as well as a colour. */
const STATUS_MARKS: Record<CellStatus, string> = {
  pending: "○",
  running: "●",
  waiting: "◆",
  succeeded: "✓",
  failed: "✕",
  skipped: "–",
  blocked: "⊘",
  cancelled: "■",
  interrupted: "!",
};

function strokeOf({ kind, on, why, inferred }: GraphEdge): {
  stroke: string;
  "stroke-dasharray"?: string;
  "stroke-width": number;
} {
  if (kind === "data") return { stroke: "#8fb0e8", "stroke-dasharray": "1.5 3", "stroke-width": 1.2 };
  if (on === "failure") return { stroke: STATUS_COLOURS.failed, "stroke-dasharray": "5 3", "stroke-width": 1.4 };
  if (on === "always") return { stroke: STATUS_COLOURS.cancelled, "stroke-dasharray": "8 3 2 3", "stroke-width": 1.4 };
  if (why === "handler" || why === "final") return { stroke: "#cdd1d9", "stroke-width": 1.2 };
  return { stroke: INK.line, "stroke-dasharray": inferred ? "3 3" : undefined, "stroke-width": 1.4 };
}

function drawLine(route: Point[] | undefined, stroke: ReturnType<typeof strokeOf>): string {
  return route
    ? element("path", { d: pathThrough(route), fill: "none", ...stroke }) +
        element("path", { d: tipOf(route), fill: stroke.stroke })
    : "";
}

function drawNode(node: GraphNode, { x, y, width, height }: Box): string {
  const { id, kind, status, title, detail = "" } = node;
  const pill = isPill(node);
  const colour = KIND_COLOURS[kind];
  const inset = status ? 26 : 12;
  const baseline = y + (pill ? 16 : 18);
  const parts = [
    tooltip(node),
    element("rect", {
      x,
      y,
      width,
      height,
      rx: pill ? height / 2 : 8,
      fill: INK.page,
      stroke: colour,
      "stroke-opacity": pill ? 0.7 : 0.35,
    }),
    pill ? "" : element("rect", { x: x + 0.5, y: y + 9, width: 3, height: height - 18, rx: 1.5, fill: colour }),
    status ? label(STATUS_MARKS[status], { x: x + 11, y: baseline, fill: STATUS_COLOURS[status] }, 20, 11) : "",
    label(
      title,
      { x: x + inset, y: baseline, fill: pill ? colour : INK.text, "font-weight": 600 },
      width - inset - 8,
      pill ? 11.5 : 12,
    ),
    pill ? "" : label(detail, { x: x + inset, y: y + 33, fill: INK.muted }, width - inset - 6, 11),
  ];
  return element("g", { "data-node-id": id }, parts.join(""));
}

export function flowSvg(graph: WorkflowGraph): string {
  const { width, height, lanes, nodes, routes } = layoutFlow(graph);
  const bands = [...lanes].map(([id, { title, ...box }]) => {
    const name = title ? label(title, { x: box.x + 12, y: box.y + 17, fill: INK.muted }, box.width - 24, 10.5) : "";
    return element("g", { "data-lane": id }, element("rect", { ...box, rx: 10, fill: INK.lane }) + name);
  });
  return picture(width, height, [
    ...bands,
    ...edgesToPrint(graph).map((edge) => drawLine(routes.get(edge), strokeOf(edge))),
    ...graph.repeats.map((repeat) => drawLine(routes.get(repeat), { stroke: KIND_COLOURS.loop, "stroke-width": 1.2 })),
    ...graph.nodes.map((node) => drawNode(node, nodes.get(node.id) ?? { x: 0, y: 0, width: 0, height: 0 })),
  ]);
}
