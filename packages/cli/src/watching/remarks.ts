import {
  costIfAny,
  isWork,
  formatCost,
  formatCount,
  formatDuration,
  projectedCostUsd,
  type InstanceState,
  type RunEvent,
  type RunState,
  shownResult,
} from "@lanebook/engine";
import { commandLine } from "../output/paths.ts";
import type { Remark } from "./view.ts";

export function costPhrase(spender: { costUsd: number; costIncomplete?: boolean }): string {
  return costIfAny(spender).replace(/^unknown$/, "cost unknown");
}

export const isLeftOut = ({ reason }: InstanceState): boolean => reason?.code === "not-selected";

/** What sets a result apart from plain work done now. */
export function marksOf(instance: InstanceState): string[] {
  const result = shownResult(instance);
  const answer = result?.answer;
  const marks = [
    result?.cached && "cached",
    result?.standIn && (result.standIn === "stub" ? "stubbed" : "replayed"),
    result?.allowed && "allowed",
    result?.verdict === "revise" && "asks for a revision",
    answer?.decision === "approve" &&
      `${answer.choice ? `"${answer.choice}" chosen` : "approved"} by ${answer.by}${answer.inAdvance ? " in advance" : ""}`,
  ];
  return marks.filter((mark) => typeof mark === "string");
}

function ending(instance: InstanceState): Remark | undefined {
  const { status, kind, reason, attempts } = instance;
  // An item or a round has its own line only for what its cells do not tell, such as a failed merge.
  if ((kind === "item" || kind === "round") && (status !== "failed" || reason?.by)) return undefined;
  const last = attempts.at(-1);
  const ran = last?.endedAt !== undefined && status !== "skipped" && status !== "blocked";
  const figures = ran ? [formatDuration((last.endedAt ?? 0) - last.startedAt), costPhrase(instance)] : [];
  return {
    instance,
    tone: shownResult(instance)?.allowed ? "warning" : status,
    headline: status,
    figures: [...figures.filter(Boolean), ...marksOf(instance)],
    reason: reason?.message ?? projection(instance),
  };
}

function projection(instance: InstanceState): string | undefined {
  const usd = projectedCostUsd(instance);
  if (usd === undefined || !instance.items) return undefined;
  return `all ${formatCount(instance.items.listed, "item")} would cost about ${formatCost(usd)}`;
}

/** What is worth a line about an event, once it has been folded into `run`. */
export function remarkOn(event: RunEvent, run: RunState): Remark | undefined {
  const instance = "key" in event && event.key !== undefined ? run.instances.get(event.key) : undefined;
  // A line for each would bury the output of a partial run. A stale value that it uses has had its warning.
  if (!instance || isLeftOut(instance)) return undefined;
  const remark = (tone: Remark["tone"], headline: string, reason?: string): Remark => ({
    instance,
    tone,
    headline,
    figures: [],
    reason,
  });
  switch (event.type) {
    case "attempt-started":
      return isWork(instance) && instance.kind !== "approval" ? remark("running", "started", event.because) : undefined;
    case "attempt-failed": {
      const when = event.retryInMs > 0 ? ` in ${formatDuration(event.retryInMs)}` : "";
      return remark("warning", "attempt failed", `${event.reason.message}; trying again${when}`);
    }
    case "attempt-progressed":
      if (event.progress.type === "warning") return remark("warning", "warning", event.progress.message);
      if (event.progress.type === "cache-miss") return remark("running", "not cached", event.progress.message);
      if (event.progress.type === "worker") return remark("running", `on ${event.progress.name}`);
      if (event.progress.type === "reattached") return remark("running", "reattached", "it went on on its worker");
      if (event.progress.type !== "held" || !event.progress.message) return undefined;
      return remark("waiting", "waiting", event.progress.message);
    case "items-listed":
      if (event.taken === event.listed) return undefined;
      return remark("warning", "a sample", `only ${event.taken} of ${formatCount(event.listed, "item")}`);
    case "question-asked":
      return remark("waiting", "waiting", `for an answer; see it with ${commandLine("show", run.id)}`);
    case "cell-parked":
      return remark("waiting", "waiting", event.reason.message);
    case "cell-borrowed":
      return remark("skipped", "not run", event.reason.message);
    case "cell-ended":
      return ending(instance);
    case "notice":
      return remark("warning", "note", event.message);
    default:
      return undefined;
  }
}
