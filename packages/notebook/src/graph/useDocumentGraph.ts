import { type Cell, type CellId, parsePipeline, type Pipeline } from "@lanebook/document";
import type { RunState } from "@lanebook/engine";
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
import { useSettledPipeline } from "./settled.ts";

export interface DocumentGraph {
  graph: WorkflowGraph;
  traitsOf: (node: GraphNode) => Traits;
  /** Opens or closes a sub-pipeline, or the items or rounds of a container. */
  toggle: (node: GraphNode) => void;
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

const ranPipelines = new WeakMap<RunState, Pipeline>();

function pipelineOf(run: RunState): Pipeline {
  const [source = "", known] = [run.sources[run.path], ranPipelines.get(run)];
  const pipeline = known?.source === source ? known : parsePipeline(source);
  ranPipelines.set(run, pipeline);
  return pipeline;
}

const shapeOf = ({ options, children }: Cell): unknown => [
  options.src,
  children.map((child) => [child.id, child.title, child.edges, shapeOf(child)]),
];

/** Whether a run has made anything inside the cell, and drawing that would hide no cell or edge that is newer. */
function hasInside(cell: Cell | undefined, { run, instance }: Partial<CellView> = {}): boolean {
  if (!cell || !run || !instance?.attempts.length) return false;
  const ran = pipelineOf(run.state).byId.get(cell.id);
  return ran !== undefined && JSON.stringify(shapeOf(ran)) === JSON.stringify(shapeOf(cell));
}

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
      const canUnroll = (id: CellId): boolean => hasInside(pipeline.byId.get(id), views.get(id));
      function isUnrolled(id: CellId): boolean {
        const { kind = "shell" } = pipeline.byId.get(id) ?? {};
        return (kind === "pipeline" ? toggled.includes(id) : kind in REPEATS && !toggled.includes(id)) && canUnroll(id);
      }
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
        if (!editable || !(kind in REPEATS) || !canUnroll(id)) return { ...own };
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
