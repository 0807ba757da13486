import {
  isWork,
  attemptCount,
  formatCost,
  formatDuration,
  type InstanceState,
  instanceDurationMs,
  revisionsOf,
  shownResult,
} from "@lanebook/engine";
import type { ReactNode } from "react";
import type { TrackedRun } from "./tracked.ts";
import { useNow } from "./useNow.ts";

export interface InstanceProps {
  run: TrackedRun;
  instance: InstanceState;
}

/** A running clock shows whole seconds, so that it does not flicker. */
export function elapsed(ms: number, ticking: boolean): string {
  return ticking && ms < 10_000 ? `${Math.max(0, Math.floor(ms / 1000))}s` : formatDuration(ms);
}

export function useDuration({ run, instance }: InstanceProps): string | undefined {
  const ticking = instance.attempts.length > 0 && instance.attempts.at(-1)?.endedAt === undefined;
  const clock = useNow(ticking && !run.isRewound);
  const now = run.isRewound ? run.state.updatedAt : Math.max(clock, run.state.updatedAt);
  return instance.attempts.length > 0 ? elapsed(instanceDurationMs(instance, now), ticking) : undefined;
}

/** With that of its earlier versions. Nothing where nothing was spent. */
export function costOf({ run, instance }: InstanceProps): string | undefined {
  const versions = revisionsOf(run.state, instance);
  const usd = versions.reduce((sum, { costUsd }) => sum + costUsd, 0);
  const incomplete = versions.some(({ costIncomplete }) => costIncomplete);
  if (usd === 0) return incomplete ? "cost unknown" : undefined;
  return formatCost(usd, incomplete);
}

/** An instance's attempt, time and cost, on one line. */
export function Figures(props: InstanceProps): ReactNode {
  const { run, instance } = props;
  const { kind, attempts, revision, status, reason } = instance;
  const result = shownResult(instance);
  const duration = useDuration(props);
  const parts = [
    result?.standIn && (result.standIn === "stub" ? "stubbed" : "replayed"),
    result?.cached && "cached",
    result?.allowed && "failure allowed",
    status === "skipped" && status,
    status === "blocked" && (reason?.by ? `blocked by ${run.state.instances.get(reason.by)?.id ?? reason.by}` : status),
    revision && `version ${revision}`,
    isWork(instance) && kind !== "approval" && attemptCount(instance) > 1 && `attempt ${attemptCount(instance)}`,
    kind !== "approval" && status !== "interrupted" && duration,
    costOf(props),
  ];
  return (
    <span className="run-figures" title={reason?.message ?? attempts.at(-1)?.because}>
      {parts.filter(Boolean).join(" · ")}
    </span>
  );
}
