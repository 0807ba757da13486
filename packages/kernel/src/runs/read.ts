import { foldEvents, type RunState } from "@lanebook/engine";
import type { Store } from "../store/store.ts";

/** The state of a run that exists, as of now. */
export function readRun(store: Store, run: string): RunState {
  return foldEvents(store.events(run));
}
