import type { CellStatus, InstanceState, Key } from "@lanebook/engine";
import { create } from "zustand";
import type { TrackedRun } from "./tracked.ts";

/** The item or round that the person chose in a container. It is forgotten with its run. */
const choices = new WeakMap<TrackedRun, Map<Key, Key | undefined>>();
/** Counts choices, for what must be drawn again after one. */
export const useChoices = create(() => 0);

export function choose(run: TrackedRun, container: Key, child: Key | undefined): void {
  choices.set(run.present, (choices.get(run.present) ?? new Map<Key, Key | undefined>()).set(container, child));
  useChoices.setState((count) => count + 1, true);
}

/** Which item or round of a container is shown. Until one is chosen: the last round, or the item that most needs a look. */
export function shownChild(run: TrackedRun, { key, kind }: InstanceState): InstanceState | undefined {
  const chosen = run.state.instances.get(choices.get(run.present)?.get(key) ?? "");
  if (chosen?.listed) return chosen;
  const children = run.children(key);
  if (kind === "loop") return children.at(-1);
  // The oldest question stays on screen until it is answered, whichever items come to ask meanwhile.
  const asking = [...askingInside(run)].map((at) => run.state.instances.get(at)).find((at) => at?.parent === key);
  const withStatus = (status: CellStatus): InstanceState | undefined =>
    children.find((child) => child.status === status);
  return asking ?? withStatus("failed") ?? withStatus("running") ?? children[0];
}

/** The instances that have an open question, in themselves or anywhere inside, from the oldest. */
export function askingInside({ state }: TrackedRun): Set<Key> {
  const keys = new Set<Key>();
  for (const asked of state.questions.values()) {
    for (let key: Key | undefined = asked.key; key !== undefined; key = state.instances.get(key)?.parent) keys.add(key);
  }
  return keys;
}
