import type { Key, Result, Stamp } from "../run/result.ts";
import { handledBy } from "../scheduler/edges.ts";
import { failedHard, type Instance, resultOf } from "../scheduler/instance.ts";
import { isWholeAnswer } from "./whole-answers.ts";

/** A cache hit repeats the stamp of an earlier result, but has a log of its own. */
export const attemptOf = ({ log, stamp }: Result): Stamp => log ?? stamp;

function successesIn(instance: Instance): Stamp[] {
  const inner = [...instance.children, ...instance.replaced];
  if (inner.length > 0) return inner.flatMap(successesIn);
  const result = resultOf(instance);
  return result && (result.status === "succeeded" || isWholeAnswer(result)) ? [attemptOf(result)] : [];
}

/** The work that a failure handler may have rolled back. After an allowed failure the run built on it, so it stands. */
export function undoneBy(handler: Instance): Stamp[] | undefined {
  const handled = handledBy(handler);
  const undone = handled.some(failedHard) ? handled.flatMap(successesIn) : [];
  return undone.length > 0 ? undone : undefined;
}

/** Each attempt that a handler among these results has undone, to that handler. */
export function undoneIn(results: ReadonlyMap<Key, Result> = new Map()): Map<Stamp, Key> {
  return new Map([...results].flatMap(([key, { undid = [] }]) => undid.map((stamp) => [stamp, key] as const)));
}
