import type { Cell } from "@lanebook/document";
import type { Key, Result } from "../run/result.ts";
import type { InstanceState, RunState } from "../run/state.ts";
import type { Past } from "../scheduler/protocol.ts";
import { failedOnLimit } from "../work/whole-answers.ts";

/** What a resume does with the run's failures. */
export interface Retrial {
  /** The results that it gives up, each with its reason. */
  discarded: Map<Key, string>;
  accepted: Set<Key>;
}

function* selfAndContainers(run: RunState, instance: InstanceState): Generator<InstanceState> {
  for (
    let at: InstanceState | undefined = instance;
    at;
    at = at.parent === undefined ? undefined : run.instances.get(at.parent)
  )
    yield at;
}

/**
 * `retry` narrows a resume to the failures at or inside those instances. What depends on them, and what was edited, the
 * scheduler finds by itself. `cellOf` finds an instance's cell in the document as it is now.
 */
export function retrialOf(
  run: RunState,
  cellOf: (instance: InstanceState) => Cell | undefined,
  retry?: Key[],
): Retrial {
  const reasons = new Map<Key, string>();
  /** Those that run again with all inside them. */
  const wholly = new Map<Key, string>();
  const asked = retry && new Set(retry);
  const causes = new Set<Key>();
  const isRetried = (instance: InstanceState): boolean => {
    const chain = [...selfAndContainers(run, instance)];
    if (chain.some(({ key }) => causes.has(key))) return true;
    if (asked && !chain.some(({ key }) => asked.has(key))) return false;
    // The run went on from an allowed failure, so it is finished work, unless it is all that a resume can be about.
    const allowed = chain.findIndex(({ result }) => result?.allowed);
    const unbroken = chain.slice(0, allowed).every(({ result }) => result?.status === "failed");
    if (allowed === -1 || !unbroken) return true;
    if (chain.slice(allowed + 1).some(({ kind }) => kind === "round")) return false;
    return asked !== undefined || run.status === "succeeded" || run.reason?.code === "blocked";
  };

  const failures = [...run.instances.values()].filter(
    ({ result, borrowed }) => result?.status === "failed" && !borrowed,
  );
  for (const instance of failures.filter(isRetried))
    for (const key of allowedCauses(run, instance, cellOf)) causes.add(key);
  for (const instance of failures.filter(isRetried)) {
    const { key, result } = instance;
    reasons.set(key, "it failed");
    if (result?.reason?.code !== "out-of-rounds") continue;
    // Its rounds would only add up to the same failure, unless it has been given more.
    const max = cellOf(instance)?.options.max;
    if (max === undefined || run.instances.get(`${key}#${max}`)?.listed) wholly.set(key, `${key} ran out of rounds`);
  }
  for (const { key, handles } of run.instances.values()) {
    if (!handles?.some((handled) => reasons.has(handled))) continue;
    wholly.set(key, "it handled a failure that is retried");
    for (const handled of handles) wholly.set(handled, `its failure handler ${key} ran`);
  }
  const accepted = new Set<Key>();
  for (const instance of run.instances.values()) {
    const { key, result, handles, reason } = instance;
    // What `--stale` found up to date is part of the run, unlike what `--from` left out.
    const leftOut = instance.borrowed && reason?.code !== "up-to-date";
    if (leftOut || !(result || handles)) continue;
    const outer = [...selfAndContainers(run, instance)].find((at) => wholly.has(at.key));
    if (outer && !reasons.has(key)) reasons.set(key, wholly.get(outer.key) ?? "");
    if (!outer && failedOnLimit(result) && reasons.delete(key)) accepted.add(key);
  }
  return { discarded: reasons, accepted };
}

/** The allowed failures that a failed script handles or tests for. Unless they are retried, it fails in every resume. */
function allowedCauses(
  run: RunState,
  instance: InstanceState,
  cellOf: (instance: InstanceState) => Cell | undefined,
): Key[] {
  if (instance.result?.reason?.code !== "exited") return [];
  const tested = cellOf(instance)?.references.flatMap((reference) =>
    reference.to === "cell" && (reference.field === "status" || reference.field === "exit") ? reference.id : [],
  );
  return (instance.edges ?? []).flatMap(({ from, on }) => {
    const source = run.instances.get(from);
    return source?.result?.allowed && (on === "failure" || tested?.includes(source.id)) ? from : [];
  });
}

const UNFINISHED: Partial<Record<InstanceState["status"], string>> = {
  cancelled: "it was cancelled",
  interrupted: "it was interrupted",
  waiting: "it was waiting",
};

/** What the next sitting starts from. `retrial` is absent when a parked run only carries on. */
export function pastOf(run: RunState, retrial: Retrial | undefined, answers: Past["answers"] = new Map()): Past {
  const discarded = retrial?.discarded;
  const results = new Map<Key, Result>();
  const reasons = new Map<Key, string>();
  const confirmed = new Set<Key>();
  const accepted = new Set(retrial?.accepted);
  const spentUsd = new Map<Key, number>();
  for (const { key, kind, result, borrowed, status, attempts, costUsd, discarded: earlier } of run.instances.values()) {
    const reason = discarded?.get(key) ?? earlier ?? (attempts.length > 0 ? UNFINISHED[status] : undefined);
    if (result && !borrowed && !discarded?.has(key)) results.set(key, result);
    else if (reason !== undefined) reasons.set(key, reason);
    if (!discarded && status === result?.status) confirmed.add(key);
    // The resume that would have taken it parked on the way there.
    else if (!discarded && failedOnLimit(result) && !result?.allowed) accepted.add(key);
    const charged = attempts.reduce((usd, { usage }) => usd + (usage?.guessedUsd ?? 0), costUsd);
    if (kind === "ai" && charged > 0) spentUsd.set(key, charged);
  }
  return {
    results,
    reasons,
    discarded,
    accepted,
    spentUsd,
    answers,
    confirmed,
    repeatAlways: run.status !== "succeeded",
  };
}
