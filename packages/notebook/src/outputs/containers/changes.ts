import type { AgentEvent, CellStatus, InstanceState } from "@lanebook/engine";
import type { KeptWorktree } from "@lanebook/kernel/server";
import { useEffect, useState } from "react";
import { api, unwrap } from "../../api/index.ts";
import type { TrackedRun } from "../../runs/tracked.ts";

type Changes = Omit<Extract<AgentEvent, { type: "files-changed" }>, "type">;

/** An item that ends or waits like this has not come to its merge, and its work is still in its worktree. */
const UNFINISHED: CellStatus[] = ["failed", "cancelled", "interrupted", "waiting"];
/** A row that is only scrolled past asks git nothing. */
const DWELL_MS = 120;

/** What the run has recorded: all that a worktree held at its merge or close, or else what each AI cell changed. */
function recordedIn(run: TrackedRun, item: InstanceState): Changes[] {
  const changesOf = ({ attempts }: InstanceState): Changes[] =>
    attempts.flatMap(({ activity }) => activity.findLast((event) => event.type === "files-changed") ?? []);
  const lastStep = run.children(item.key).at(-1);
  const whole = lastStep?.kind === "git" ? changesOf(lastStep).slice(-1) : [];
  return whole.length > 0 ? whole : run.descendants(item.key).flatMap(changesOf);
}

/** What an item changed, and the folder that still holds it, if one does. */
export function useItemChanges(
  run: TrackedRun,
  item: InstanceState | undefined,
  status: CellStatus | undefined,
): { changes: Changes[]; folder?: string } {
  const [kept, setKept] = useState<{ occasion: string; worktree: KeptWorktree | null }>();
  const { id, sittings } = run.state;
  const steps = item ? run.children(item.key) : [];
  const isKept = status && UNFINISHED.includes(status) && steps[0]?.id === `${item?.id}.worktree`;
  const key = isKept ? item?.key : undefined;
  const occasion = `${id} ${key} ${status} ${sittings.length}`;
  useEffect(() => {
    if (key === undefined) return undefined;
    const stop = new AbortController();
    const timer = setTimeout(() => {
      const request = { param: { run: id }, query: { item: key } };
      // Without an answer, what the run has recorded is shown.
      unwrap(api.runs[":run"].worktree.$get(request)).then(
        (worktree) => stop.signal.aborted || setKept({ occasion, worktree }),
        () => {},
      );
    }, DWELL_MS);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [id, key, occasion]);

  const worktree = kept?.occasion === occasion ? kept.worktree : null;
  return worktree ? { changes: [worktree], folder: worktree.folder } : { changes: item ? recordedIn(run, item) : [] };
}
