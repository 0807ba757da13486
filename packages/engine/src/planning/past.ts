import type { Cell } from "@lanebook/document";
import type { Key, Result } from "../run/result.ts";
import type { InstanceState, RunState } from "../run/state.ts";
import type { Past } from "../scheduler/protocol.ts";

function* selfAndContainers(run: RunState, instance: InstanceState): Generator<InstanceState> {
  for (
    let at: InstanceState | undefined = instance;
    at;
    at = at.parent === undefined ? undefined : run.instances.get(at.parent)
  )
    yield at;
}

/**
 * The results that a resume gives up, each with its reason. `retry` narrows it to the failures at or inside those
 * instances. What depends on them, and what was edited, the scheduler finds by itself. `cellOf` finds an instance's cell
 * in the document as it is now.
 */
export function resultsToDiscard(
  run: RunState,
  cellOf: (instance: InstanceState) => Cell | undefined,
  retry?: Key[],
): Map<Key, string> {
  const reasons = new Map<Key, string>();
  /** Those that run again with all inside them. */
  const wholly = new Map<Key, string>();
  const asked = retry && new Set(retry);
  const isRetried = (instance: InstanceState): boolean => {
    const chain = [...selfAndContainers(run, instance)];
    if (asked && !chain.some(({ key }) => asked.has(key))) return false;
    // The run went on from an allowed failure, so it is finished work, unless it is all that a resume can be about.
    const allowed = chain.findIndex(({ result }) => result?.allowed);
    const unbroken = chain.slice(0, allowed).every(({ result }) => result?.status === "failed");
    if (allowed === -1 || !unbroken) return true;
    if (chain.slice(allowed + 1).some(({ kind }) => kind === "round")) return false;
    return asked !== undefined || run.status === "succeeded";
  };

  for (const instance of run.instances.values()) {
    const { key, result, borrowed } = instance;
    if (result?.status !== "failed" || borrowed || !isRetried(instance)) continue;
    reasons.set(key, "it failed");
    if (result.reason?.code !== "out-of-rounds") continue;
    // Its rounds would only add up to the same failure, unless it has been given more.
    const max = cellOf(instance)?.options.max;
    if (max === undefined || run.instances.get(`${key}#${max}`)?.listed) wholly.set(key, `${key} ran out of rounds`);
  }
  for (const { key, handles } of run.instances.values()) {
    if (!handles?.some((handled) => reasons.has(handled))) continue;
    wholly.set(key, "it handled a failure that is retried");
    for (const handled of handles) wholly.set(handled, `its failure handler ${key} ran`);
  }
  for (const instance of run.instances.values()) {
    const { key, result, handles, reason } = instance;
    // What `--stale` found up to date is part of the run, unlike what `--from` left out.
    const leftOut = instance.borrowed && reason?.code !== "up-to-date";
    if (reasons.has(key) || leftOut || !(result || handles)) continue;
    const outer = [...selfAndContainers(run, instance)].find((at) => wholly.has(at.key));
    if (outer) reasons.set(key, wholly.get(outer.key) ?? "");
  }
  return reasons;
}

const UNFINISHED: Partial<Record<InstanceState["status"], string>> = {
  cancelled: "it was cancelled",
  interrupted: "it was interrupted",
  waiting: "it was waiting",
};

/** What the next sitting starts from. `discarded` is absent when a parked run only carries on. */
export function pastOf(
  run: RunState,
  discarded: ReadonlyMap<Key, string> | undefined,
  answers: Past["answers"] = new Map(),
): Past {
  const results = new Map<Key, Result>();
  const reasons = new Map<Key, string>();
  const confirmed = new Set<Key>();
  const spentUsd = new Map<Key, number>();
  for (const { key, kind, result, borrowed, status, attempts, costUsd, discarded: earlier } of run.instances.values()) {
    const reason = discarded?.get(key) ?? earlier ?? (attempts.length > 0 ? UNFINISHED[status] : undefined);
    if (result && !borrowed && !discarded?.has(key)) results.set(key, result);
    else if (reason !== undefined) reasons.set(key, reason);
    if (!discarded && status === result?.status) confirmed.add(key);
    const charged = attempts.reduce((usd, { usage }) => usd + (usage?.guessedUsd ?? 0), costUsd);
    if (kind === "ai" && charged > 0) spentUsd.set(key, charged);
  }
  return { results, reasons, discarded, spentUsd, answers, confirmed, repeatAlways: run.status !== "succeeded" };
}
