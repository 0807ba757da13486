import type { GraphNode, View } from "@lanebook/lanes";
import { ChartNoAxesGantt } from "lucide-react";
import { type ReactNode, useCallback, useRef, useState } from "react";
import { create } from "zustand";
import { useDocument, useDocumentState } from "../document/context.ts";
import { InstanceOutput } from "../outputs/index.ts";
import { type TrackedRun, usePipelineRuns, useRunChanges } from "../runs/index.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Builder } from "./builder/Builder.tsx";
import { positionsOf } from "./builder/positions.ts";
import { Detail } from "./Detail.tsx";
import { showStep } from "./show-step.ts";
import { useRunGraph } from "./Swimlanes.tsx";
import { TimelineView } from "./timeline/TimelineView.tsx";
import { Toolbar, type ViewHandle } from "./Toolbar.tsx";
import { useDocumentGraph } from "./useDocumentGraph.ts";

/** The choice outlives the panel, and holds for every document. */
const useView = create<View>(() => "flow");
const onView = (view: View): void => useView.setState(view, true);

const useName = (): string => useDocumentState(({ path }) => path.replace(/^.*\/|\.[^./]*$/g, ""));

/** The swimlanes beside the open document. */
export function GraphPanel(): ReactNode {
  const view = useView();
  const path = useDocumentState((state) => state.path);
  const run = usePipelineRuns(({ recent }) => recent[0]);
  return (
    <div className="graph" data-graph>
      {view === "flow" ? (
        <DocumentFlow key={path} />
      ) : run ? (
        <LatestTimeline key={run.state.id} run={run} />
      ) : (
        <>
          <Toolbar view="timeline" onView={onView} onFit={() => {}} graph={undefined} name="" />
          <EmptyState icon={ChartNoAxesGantt} title="No run yet">
            Run the pipeline to see where its time goes.
          </EmptyState>
        </>
      )}
    </div>
  );
}

function DocumentFlow(): ReactNode {
  const doc = useDocument();
  const drawn = useDocumentGraph();
  const handle = useRef<ViewHandle>(null);
  return (
    <>
      <Toolbar view="flow" onView={onView} onFit={() => handle.current?.fit()} graph={drawn.graph} name={useName()}>
        <Button small variant="ghost" onClick={() => positionsOf(doc).change(new Map())}>
          Auto-layout
        </Button>
      </Toolbar>
      <Builder ref={handle} {...drawn} />
    </>
  );
}

function LatestTimeline({ run }: { run: TrackedRun }): ReactNode {
  const doc = useDocument();
  useRunChanges(run);
  const { graph, now } = useRunGraph(run.state);
  const handle = useRef<ViewHandle>(null);
  const [picked, setPicked] = useState<string>();
  const pick = useCallback(
    (step: GraphNode) => {
      setPicked(step.id);
      showStep(doc, step);
    },
    [doc],
  );
  const node = graph.nodes.find(({ id }) => id === picked);
  const instance = run.state.instances.get(node?.key ?? "");
  // The document shows a cell's latest result, but not an earlier revision, or a step of a sub-pipeline.
  const isInDocument = usePipelineRuns(({ views }) => views.get(node?.cell ?? "")?.instance === instance);
  return (
    <>
      <Toolbar view="timeline" onView={onView} onFit={() => handle.current?.fit()} graph={graph} name={useName()} />
      <TimelineView ref={handle} graph={graph} now={now} picked={picked} onPick={pick} />
      {node && (
        <Detail node={node} onClose={() => setPicked(undefined)}>
          {instance && !isInDocument && <InstanceOutput key={instance.key} run={run} instance={instance} />}
        </Detail>
      )}
    </>
  );
}
