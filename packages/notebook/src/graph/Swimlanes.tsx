import type { RunState } from "@lanebook/engine";
import { buildWorkflowGraph, type GraphNode, type View, type WorkflowGraph } from "@lanebook/lanes";
import { type ReactNode, useCallback, useRef, useState } from "react";
import { useNow } from "../runs/useNow.ts";
import { Detail } from "./Detail.tsx";
import { FlowView } from "./flow/FlowView.tsx";
import { TimelineView } from "./timeline/TimelineView.tsx";
import { Toolbar, type ViewHandle } from "./Toolbar.tsx";
import { usePaced } from "./usePaced.ts";
import { useSubagentUsage } from "./useSubagentUsage.ts";

interface SwimlanesProps {
  graph: WorkflowGraph;
  /** The stem of an exported file's name. */
  name: string;
  firstView?: View;
  /** Where the timeline ends while work is going. */
  now?: number;
  /** Hears of a click on a step. Without it, the step's details open under the view. */
  onPick?: (node: GraphNode) => void;
  /** Draws a step's output, among those details. */
  renderOutput?: (node: GraphNode) => ReactNode;
}

/** Both views of a graph that cannot be edited. It fills a flex column, or a box that has a height. */
export function Swimlanes({
  graph,
  name,
  firstView = "timeline",
  now,
  onPick,
  renderOutput,
}: SwimlanesProps): ReactNode {
  const [view, setView] = useState(firstView);
  const [picked, setPicked] = useState<string>();
  const handle = useRef<ViewHandle>(null);
  const pick = useCallback(
    (node: GraphNode) => {
      setPicked(node.id);
      onPick?.(node);
    },
    [onPick],
  );
  const isSelected = useCallback(({ id }: GraphNode) => id === picked, [picked]);
  const node = onPick ? undefined : graph.nodes.find(isSelected);
  return (
    <div className="graph" data-graph>
      <Toolbar view={view} onView={setView} onFit={() => handle.current?.fit()} graph={graph} name={name} />
      {view === "flow" ? (
        <FlowView ref={handle} graph={graph} isSelected={isSelected} onPick={pick} />
      ) : (
        <TimelineView ref={handle} graph={graph} now={now} picked={picked} onPick={pick} />
      )}
      {node && (
        <Detail node={node} onClose={() => setPicked(undefined)}>
          {renderOutput?.(node)}
        </Detail>
      )}
    </div>
  );
}

/** The graph of a run, live or past. The caller draws it again as the run moves on. `frozen` stops its clock. */
export function useRunGraph(run: RunState, frozen = false): { graph: WorkflowGraph; now: number } {
  const { seq, status, updatedAt } = run;
  const ticking = status === "running" && !frozen;
  const clock = useNow(ticking);
  const now = ticking ? Math.max(clock, updatedAt) : updatedAt;
  const subagentUsage = useSubagentUsage(run);
  // A run's state changes in place, and only its `seq` tells.
  return usePaced(
    useCallback(
      () => ({ seq, now, graph: buildWorkflowGraph({ run, compact: true, now, subagentUsage }) }),
      [run, seq, now, subagentUsage],
    ),
  );
}

export function RunSwimlanes({
  run,
  frozen,
  ...rest
}: { run: RunState; frozen?: boolean } & Omit<SwimlanesProps, "graph" | "name" | "now">): ReactNode {
  const { graph, now } = useRunGraph(run, frozen);
  return <Swimlanes graph={graph} now={now} name={`${run.name}-${run.id}`} {...rest} />;
}
