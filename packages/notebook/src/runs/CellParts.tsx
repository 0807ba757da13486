import "./runs.css";
import type { CellId } from "@lanebook/document";
import type { CellStatus } from "@lanebook/engine";
import { History, Play, Square } from "lucide-react";
import type { ReactNode } from "react";
import { useDocument, useDocumentState } from "../document/context.ts";
import { InstanceOutput } from "../outputs/InstanceOutput.tsx";
import { IconButton } from "../ui/Button.tsx";
import { stopBackground, stopRun } from "./actions.ts";
import { isEditedSince } from "./edited.ts";
import { Figures, type InstanceProps } from "./Figures.tsx";
import { useCellView, usePipelineRuns } from "./pipeline-runs.ts";
import { useHoldings } from "./project.ts";
import { runCell, unqueue } from "./queue.ts";
import { useRunChanges } from "./tracked.ts";

interface CellProps {
  id: CellId;
}

export function useCellStatus(id: CellId): CellStatus {
  return usePipelineRuns(({ views, queued }) => (queued.has(id) ? "pending" : (views.get(id)?.status ?? "pending")));
}

/** The stale mark, time and cost, for a cell's heading. */
export function CellRunInfo({ id }: CellProps): ReactNode {
  const view = useCellView(id);
  const queued = usePipelineRuns((state) => state.queued.has(id));
  if (queued) return <span className="run-figures">queued</span>;
  if (!view) return null;
  const { run, instance, stale } = view;
  return (
    <>
      {stale !== undefined && (
        <span className="stale-mark" data-stale title={`Stale: ${stale}`}>
          <History size={12} aria-hidden />
          <span className="truncate">Stale: {stale}</span>
        </span>
      )}
      {run && instance?.status === "running" && instance.kind === "parallel" && (
        <Progress run={run} instance={instance} />
      )}
      {run && instance && <Figures run={run} instance={instance} />}
    </>
  );
}

function Progress({ run, instance }: InstanceProps): ReactNode {
  useRunChanges(run);
  const children = run.children(instance.key);
  const ended = children.filter(({ status }) => !["pending", "running", "waiting"].includes(status));
  return (
    <span className="run-figures">
      {ended.length} of {children.length} ·
    </span>
  );
}

/** Runs the cell or, while it is queued, going or alive in the background, ends that. */
export function RunCellButton({ id }: CellProps): ReactNode {
  const doc = useDocument();
  const { run, instance, status } = useCellView(id) ?? {};
  const queued = usePipelineRuns((state) => state.queued.has(id));
  if (queued) return <IconButton icon={Square} label="Take off the queue" onClick={() => unqueue(doc, id)} />;
  if (run && (status === "running" || status === "waiting")) {
    return <IconButton icon={Square} label="Cancel its run" onClick={() => void stopRun(run)} />;
  }
  return (
    <>
      {run?.state.settings.selection.only && instance?.kind === "shell" && <BackgroundButton run={run.state.id} />}
      <IconButton icon={Play} label="Run cell" onClick={() => runCell(doc, id)} />
    </>
  );
}

function BackgroundButton({ run }: { run: string }): ReactNode {
  if (!useHoldings(({ lingering }) => lingering.includes(run))) return null;
  return (
    <>
      <span className="background-mark">in the background</span>
      <IconButton icon={Square} label="End its processes" onClick={() => void stopBackground(run)} />
    </>
  );
}

/** What a cell has to show, if anything. A container's goes above its cells, as it chooses the item or round in them. */
export function CellOutput({ id }: CellProps): ReactNode {
  const { run, instance, stale } = useCellView(id) ?? {};
  if (!run || !instance) return null;
  return (
    <div className="cell-output" data-cell-output data-stale={stale !== undefined || undefined} data-own-keys>
      {instance.kind === "approval" ? (
        <ApprovalOutput run={run} instance={instance} />
      ) : (
        <InstanceOutput key={`${run.state.id} ${instance.key}`} run={run} instance={instance} inDocument />
      )}
    </div>
  );
}

/** The cell's own body shows the question already, unless it has references or has been edited since. */
function ApprovalOutput({ run, instance }: InstanceProps): ReactNode {
  const written = useDocumentState(({ pipeline }) => {
    const text = pipeline.byId.get(instance.id)?.text ?? [];
    return text.every((part) => typeof part === "string") ? text.join("") : undefined;
  });
  const edited = useDocumentState(({ pipeline }) => instance.status === "waiting" && isEditedSince(run, pipeline));
  return (
    <>
      <InstanceOutput
        key={`${run.state.id} ${instance.key}`}
        run={run}
        instance={instance}
        inDocument
        written={written}
      />
      {edited && (
        <div className="output-note warning" role="alert">
          The cells have been edited since this run began, and an answer carries it on with the earlier ones. To run
          them as they are now, press Stop and then Resume.
        </div>
      )}
    </>
  );
}
