import type { Outcome, ShellTask } from "@lanebook/engine";
import type { AttemptContext } from "../runners/runner.ts";
import { outcomeOf, within } from "./outcomes.ts";
import type { Shell } from "./shell.ts";

/** A background cell that dies this soon, as of a typing mistake, has not started. */
const STARTED_MS = 100;
const SLOW_MS = 30_000;

type Run = (task: ShellTask, context: AttemptContext) => Promise<Outcome>;

/** Waits until a background cell counts as succeeded, or no longer can. */
export async function awaitReady(task: ShellTask, shell: Shell, context: AttemptContext, run: Run): Promise<Outcome> {
  const death = new AbortController();
  let failure: Outcome | undefined;
  const exited = shell.exited.then((status) => {
    // Exiting with 0 is no failure: the command may have left a daemon to do the work.
    if (status === 0) return;
    failure = outcomeOf(status);
    death.abort();
  });
  if (task.ready === undefined) {
    await within(STARTED_MS, exited);
    return context.signal.aborted ? { status: "stopped" } : (failure ?? { status: "succeeded" });
  }

  const signal = AbortSignal.any([context.signal, death.signal]);
  const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
  let warnAt = performance.now() + SLOW_MS;
  for (let pause = 20; !signal.aborted; pause = Math.min(pause * 1.5, 500)) {
    await within(pause, aborted);
    const { stamp, key, cell, env, secrets, values, references, ready: code } = task;
    const exports = { ...task.exports, ...shell.exports() };
    let said = "";
    const check = await run(
      { kind: "shell", interpreter: "bash", stamp, key, cell, env, secrets, values, references, exports, code },
      { ...context, signal, write: (_, chunk) => (said += said.length < 1e6 ? chunk : "") },
    );
    if (check.status === "succeeded" && !signal.aborted) return { status: "succeeded" };
    if (check.reason && performance.now() > warnAt) {
      warnAt = Infinity;
      context.write("stderr", `The ready command ${check.reason.message}.\n${said}`);
      context.emit({ type: "warning", message: `still not ready after ${SLOW_MS / 1000} s; its log says why` });
    }
  }
  if (context.signal.aborted || !failure?.reason) return { status: "stopped" };
  return { ...failure, reason: { ...failure.reason, message: `${failure.reason.message} before it was ready` } };
}
