import { constants } from "node:os";
import type { Outcome } from "@lanebook/engine";

export function failed(code: string, message: string, final?: true): Outcome {
  return { status: "failed", reason: { code, message }, final };
}

export function outcomeOf(exitCode: number | undefined): Outcome {
  if (exitCode === undefined) return failed("killed", "its shell was killed from outside");
  if (exitCode === 0) return { status: "succeeded", exitCode };
  const signal = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128)?.[0];
  return { ...failed("exited", `exited with ${exitCode}${signal ? ` (${signal})` : ""}`), exitCode };
}

/** Settles with the promise, or as `stopped` once the signal aborts. */
export function unlessAborted(signal: AbortSignal, outcome: Promise<Outcome>): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const stop = () => resolve({ status: "stopped" });
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    outcome.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

/** Settles with the promise or after the time, whichever is first. */
export function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms)));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}
