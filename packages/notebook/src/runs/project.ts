import type { RunStatus } from "@lanebook/engine";
import type { Holdings, ProjectRun } from "@lanebook/kernel/server";
import { useEffect } from "react";
import { create } from "zustand";
import { api, onResync, refresher, subscribe, unwrap } from "../api/index.ts";
import { onRunChange, RunHolder, type TrackedRun, trackedRun } from "./tracked.ts";
import { liveStatus } from "./wording.ts";

export const useHoldings = create<Holdings>(() => ({ lingering: [], terminals: [] }));
subscribe("holdings", (holdings) => useHoldings.setState(holdings));

/** Each pipeline's last run, by path. */
const useLastRuns = create<Record<string, Pick<ProjectRun, "id" | "status" | "startedAt"> | undefined>>(() => ({}));
const wanted = new Set<string>();

/** Every run that is going is followed, whichever pipeline is on screen, so that a question is noticed. */
const going = new Set<string>();
const holder = new RunHolder();

function noteLastRun({ file, id, status, startedAt }: Pick<ProjectRun, "file" | "id" | "status" | "startedAt">): void {
  const known = useLastRuns.getState()[file];
  const isNews =
    known?.id === id ? known.status !== status : !known || status === "running" || known.startedAt <= startedAt;
  if (isNews) useLastRuns.setState({ [file]: { id, status, startedAt } });
}

subscribe("run", ({ summary }) => {
  if (summary.status === "running") going.add(summary.id);
  else noteLastRun(summary);
  holder.hold(going);
  const run = trackedRun(summary.id);
  // A resumed run that is still catching up would read as ended.
  if (run && run.state.seq >= summary.seq) noteProgress(run);
});

onRunChange(noteProgress);

function noteProgress({ file, state }: TrackedRun): void {
  if (!going.has(state.id)) return;
  noteLastRun({ file, id: state.id, status: liveStatus(state), startedAt: state.sittings[0]?.startedAt ?? 0 });
  if (state.status !== "running") going.delete(state.id);
  holder.hold(going);
}

const readGoing = refresher(async () => {
  const answer = await unwrap(api.runs.going.$get());
  useHoldings.setState(answer.holdings);
  for (const { id } of answer.going) going.add(id);
  holder.hold(going);
});

const readLastRuns = refresher(async () => {
  const runs = await unwrap(api.pipeline["last-runs"].$post({ json: { files: [...wanted] } }));
  for (const run of runs) if (!going.has(run.id) || !useLastRuns.getState()[run.file]) noteLastRun(run);
});

subscribe("file-moved", ({ from, to }) => {
  useLastRuns.setState({ [from]: undefined, [to]: undefined });
  readLastRuns();
});

onResync(readGoing);
onResync(readLastRuns);

/** How a pipeline's last run went, or is going. */
export function useLastRunStatus(file: string): RunStatus | undefined {
  useEffect(() => {
    if (wanted.has(file)) return;
    wanted.add(file);
    readLastRuns();
  }, [file]);
  return useLastRuns((runs) => runs[file]?.status);
}
