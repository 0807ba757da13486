import { isWork, formatCost, formatCount, runDurationMs } from "@lanebook/engine";
import { ArrowUpRight, ChevronDown, History, Play, RotateCw, SlidersHorizontal, Square } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useSyncExternalStore } from "react";
import { Link } from "../app/Link.tsx";
import { runCommand, useCommands } from "../commands/registry.ts";
import { useDocument, useDocumentState } from "../document/context.ts";
import { runUrl } from "../history/urls.ts";
import { Button } from "../ui/Button.tsx";
import { Menu } from "../ui/Menu.tsx";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { revealInstance } from "./attention.ts";
import { runCommands } from "./commands.ts";
import { elapsed } from "./Figures.tsx";
import { resumable, runsOf, stoppable, usePipelineRuns } from "./pipeline-runs.ts";
import { useHoldings } from "./project.ts";
import { onRunChange, type TrackedRun, useRunChanges } from "./tracked.ts";
import { useNow } from "./useNow.ts";
import { tookPart } from "./views.ts";
import { liveStatus, sentence, STATUS_WORDS } from "./wording.ts";

/** The top bar's part. While it is mounted, the document's runs are followed and the run commands are offered. */
export function RunControls(): ReactNode {
  const doc = useDocument();
  useEffect(() => runsOf(doc).follow(), [doc]);
  useCommands(useMemo(() => runCommands(doc), [doc]));
  const recent = usePipelineRuns((state) => state.recent);
  const error = usePipelineRuns((state) => state.error);
  useSyncExternalStore(onRunChange, () => recent.map(({ state }) => `${state.status} ${state.stopping}`).join());

  const [shown] = recent;
  const stops = stoppable(recent, useHoldings());
  const resumes = resumable(recent);
  const isBusy = recent.some(({ state }) => state.status === "running" && !state.settings.selection.only);
  return (
    <div className="run-controls">
      {error && (
        <span className="run-error truncate" role="alert" title={error}>
          {sentence(error)}
        </span>
      )}
      {shown && !error && <RunSummary run={shown} />}
      {shown && !error && (
        <Link
          className="button ghost small icon run-link"
          href={runUrl(shown.state.id)}
          aria-label={`Open run ${shown.state.id}`}
          title={`Open run ${shown.state.id}`}
        >
          <ArrowUpRight size={14} aria-hidden />
        </Link>
      )}
      {stops.length > 0 && (
        <Button
          icon={Square}
          title={shown?.state.stopping ? "Stop its clean-up too" : undefined}
          onClick={() => runCommand("run.stop")}
        >
          {shown?.state.stopping ? "Stop now" : "Stop"}
        </Button>
      )}
      {resumes && (
        <Button
          icon={RotateCw}
          title={`Carry on run ${resumes.state.id}, and keep what has finished`}
          onClick={() => runCommand("run.resume")}
        >
          Resume
        </Button>
      )}
      <div className="run-split">
        <Button variant="primary" icon={Play} disabled={isBusy} onClick={() => runCommand("run.all")}>
          Run all
        </Button>
        <Menu
          label="Other ways to run"
          icon={ChevronDown}
          items={[
            { label: "Run what is stale", icon: History, disabled: isBusy, run: () => runCommand("run.stale") },
            { label: "Run with options…", icon: SlidersHorizontal, run: () => runCommand("run.with") },
          ]}
        />
      </div>
    </div>
  );
}

function RunSummary({ run }: { run: TrackedRun }): ReactNode {
  const doc = useDocument();
  const ownBudget = useDocumentState(({ pipeline }) => pipeline.frontmatter.budget);
  useRunChanges(run);
  const { state } = run;
  const going = state.status === "running";
  const now = Math.max(useNow(going), state.updatedAt);
  const { pipeline } = doc.getState();
  const work = [...state.instances.values()].filter(
    (instance) => isWork(instance) && !instance.replacedBy && tookPart(run, pipeline, instance),
  );

  const status = liveStatus(state);
  const ended = work.filter((instance) => !["pending", "running", "waiting"].includes(instance.status));
  const pressing =
    work.find((instance) => instance.status === "waiting") ??
    work.find((instance) => instance.status === "running") ??
    work.find((instance) => instance.status === "failed" && !instance.result?.allowed) ??
    ended.at(-1);
  const { only, from, to, stale } = state.settings.selection;
  const isPartial = Boolean(only ?? from ?? to ?? stale);
  const word = state.stopping ? "Stopping" : state.questions.size > 0 ? "Waiting for you" : STATUS_WORDS[status];
  const extent =
    status === "running"
      ? `${ended.length} of ${work.length}`
      : isPartial && status !== "waiting" && formatCount(work.length, "cell");
  const budget = state.settings.budget ?? ownBudget;
  const spent = (state.costUsd > 0 || state.costIncomplete) && formatCost(state.costUsd, state.costIncomplete);
  const standIn = state.settings.replay ? "replayed" : state.settings.stubs && "stubbed";
  const figures = [
    standIn,
    elapsed(runDurationMs(state, now), going),
    spent && (budget === undefined ? spent : `${spent} of ${formatCost(budget)}`),
  ];
  const about = [
    `Run ${state.id}, started ${new Date(state.sittings[0]?.startedAt ?? 0).toLocaleString()} (${state.settings.origin})`,
    ...[state.reason, ...state.notices].flatMap((note) => (note ? sentence(note.message) : [])),
  ];
  return (
    <button
      type="button"
      className="run-summary"
      data-run-status={status}
      title={about.join("\n")}
      onClick={() => pressing && revealInstance(run, pressing)}
    >
      <StatusIcon status={status} size={14} />
      <span className="run-word truncate">
        <span role="status">{word}</span>
        {extent && ` · ${extent}`}
      </span>
      <span className="run-figures">{figures.filter(Boolean).join(" · ")}</span>
    </button>
  );
}
