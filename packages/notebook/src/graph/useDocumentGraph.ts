import type { CellId, Pipeline } from "@lanebook/document";
import { buildWorkflowGraph, type CellResult, type GraphNode, type WorkflowGraph } from "@lanebook/lanes";
import { useCallback, useState, useSyncExternalStore } from "react";
import { useDocumentState } from "../document/context.ts";
import { usePipelineRuns } from "../runs/pipeline-runs.ts";
import { onRunChange } from "../runs/tracked.ts";
import { useNow } from "../runs/useNow.ts";
import type { CellView } from "../runs/views.ts";
import type { Traits } from "./flow/elements.ts";
import { useCalled } from "./useCalled.ts";
import { usePaced } from "./usePaced.ts";

export interface DocumentGraph {
  graph: WorkflowGraph;
  traitsOf: (node: GraphNode) => Traits;
  /** Opens or closes a sub-pipeline, or the items or rounds of a container. */
  toggle: (node: GraphNode) => void;
}

/** With one of these, half of a fence has been typed, and the cells below it are not what the person means. */
const HALF_TYPED = new Set(["unclosed-cell", "unclosed-code", "unclosed-frontmatter", "equal-fences"]);

/** The last state of the document in which its cells could be told apart. */
function useSettledPipeline(): Pipeline {
  const pipeline = useDocumentState((state) => state.pipeline);
  const [settled, setSettled] = useState(pipeline);
  const isHalfTyped = ({ diagnostics }: Pipeline): boolean => diagnostics.some(({ code }) => HALF_TYPED.has(code));
  if (pipeline !== settled && (!isHalfTyped(pipeline) || isHalfTyped(settled))) setSettled(pipeline);
  return settled;
}

function problemsByCell({ diagnostics, byId }: Pipeline): Map<CellId, string> {
  const problems = new Map<CellId, string>();
  const cells = [...byId.values()];
  let place = 0;
  for (const { severity, span, message } of diagnostics) {
    while ((cells[place + 1]?.span.start ?? Infinity) <= span.start) place++;
    const cell = cells[place];
    const isInside = cell && cell.span.start <= span.start && span.start <= cell.span.end;
    if (severity === "error" && isInside && !problems.has(cell.id)) problems.set(cell.id, message);
  }
  return problems;
}

/** Whether a run has made anything inside the cell, and the cell has not been changed since. */
const hasInside = (view: CellView | undefined): boolean =>
  view?.instance !== undefined && view.instance.attempts.length > 0 && view.stale === undefined;

const REPEATS: Partial<Record<GraphNode["kind"], string>> = { each: "items", loop: "rounds" };

/** The open document as it is being typed, with each cell's latest result drawn over it. */
export function useDocumentGraph(): DocumentGraph {
  const pipeline = useSettledPipeline();
  const views = usePipelineRuns((state) => state.views);
  const recent = usePipelineRuns((state) => state.recent);
  const version = useSyncExternalStore(onRunChange, () => recent.reduce((sum, run) => sum + run.version, 0));
  const isRunning = recent.some(({ state }) => state.status === "running");
  const clock = useNow(isRunning);
  /** The nodes that are not as they start: sub-pipelines that are open, and containers that show no items or rounds. */
  const [toggled, setToggled] = useState<string[]>([]);
  const expanded = useCalled(
    useDocumentState((state) => state.path),
    pipeline,
    toggled,
  );

  const drawn = usePaced(
    useCallback(() => {
      const isUnrolled = (id: CellId): boolean => {
        const { kind = "shell" } = pipeline.byId.get(id) ?? {};
        return (
          hasInside(views.get(id)) &&
          (kind === "pipeline" ? toggled.includes(id) : kind in REPEATS && !toggled.includes(id))
        );
      };
      function resultOf(id: CellId): CellResult | undefined {
        const { run, instance } = views.get(id) ?? {};
        return run && instance && { run: run.state, instance, unrolled: isUnrolled(id) };
      }
      const now = isRunning ? Math.max(clock, Date.now()) : undefined;
      const graph = buildWorkflowGraph({ pipeline, expanded, resultOf, now });
      const problems = problemsByCell(pipeline);
      function traitsOf({ id, kind, cell = "", key, opens }: GraphNode): Traits {
        const editable = id === cell;
        const own = editable && { editable, problem: problems.get(id), stale: views.get(id)?.stale !== undefined };
        if (kind === "pipeline" && (editable || key === undefined))
          return {
            ...own,
            open: Boolean(opens),
            toggle: opens ? "Collapse the sub-pipeline" : "Expand the sub-pipeline",
          };
        if (!editable || !(kind in REPEATS) || !hasInside(views.get(id))) return { ...own };
        return {
          ...own,
          open: isUnrolled(id),
          toggle: isUnrolled(id) ? "Show its cells as written" : `Show its ${REPEATS[kind]}`,
        };
      }
      return { version, graph, traitsOf };
    }, [pipeline, expanded, views, version, toggled, isRunning, clock]),
  );
  const toggle = ({ id }: GraphNode): void =>
    setToggled((ids) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]));
  return { graph: drawn.graph, traitsOf: drawn.traitsOf, toggle };
}
