import { setTimeout as sleep } from "node:timers/promises";
import { foldEvent, type RunState } from "@lanebook/engine";
import type { Store } from "@lanebook/kernel";

const POLL_MS = 40;

/** Waits a moment, then folds into `run` what its owner has stored meanwhile. */
export async function catchUp(store: Store, run: RunState): Promise<void> {
  await sleep(POLL_MS);
  for (const event of store.events(run.id, run.seq)) foldEvent(run, event);
}

/** Follows a run of another process until `isDone`, until it stops running, or for `patienceMs`. */
export async function followUntil(
  store: Store,
  run: RunState,
  isDone: () => boolean,
  patienceMs: number,
): Promise<void> {
  const deadline = Date.now() + patienceMs;
  do await catchUp(store, run);
  while (run.status === "running" && !isDone() && Date.now() < deadline);
}
