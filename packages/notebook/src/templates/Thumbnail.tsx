import type { Pipeline } from "@lanebook/document";
import { buildWorkflowGraph, isPill, layoutFlow, pathThrough } from "@lanebook/lanes";
import { memo } from "react";

/** Lanes are as wide as their titles, which are not drawn here. */
const SQUEEZE = 0.45;
/** So that a short pipeline's cells are not blown up to fill the card. */
const LEAST_LENGTH = 760;

/** The shape of a pipeline, too small for words. It runs from left to right, to suit a card. */
export const Thumbnail = memo(function Thumbnail({ pipeline }: { pipeline: Pipeline }) {
  const graph = buildWorkflowGraph({ pipeline });
  const { width, height, nodes, routes } = layoutFlow(graph);
  const order = graph.edges.filter(({ kind }) => kind !== "data");
  const length = Math.max(height, LEAST_LENGTH);
  const view = [(height - length) / 2, 0, length, width * SQUEEZE];
  return (
    <svg className="thumbnail" viewBox={view.join(" ")} aria-hidden>
      <g transform={`matrix(0 ${SQUEEZE} 1 0 0 0)`}>
        {[...order, ...graph.repeats].map((edge, index) => {
          const route = routes.get(edge);
          return route && <path key={index} d={pathThrough(route)} className={index < order.length ? "" : "repeat"} />;
        })}
        {graph.nodes.map((node) => {
          const box = nodes.get(node.id);
          if (!box) return null;
          const breadth = isPill(node) ? 54 : 96;
          const place = { ...box, x: box.x + (box.width - breadth) / 2, width: breadth };
          return <rect key={node.id} {...place} rx={22} ry={10} style={{ color: `var(--kind-${node.kind})` }} />;
        })}
      </g>
    </svg>
  );
});
