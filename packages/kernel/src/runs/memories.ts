import type { Memory, Stamp } from "@lanebook/engine";
import type { Store } from "../store/store.ts";

/** The true values behind masked results, by pipeline. They let one single-cell run use what the last exported. */
const remembered = new WeakMap<Store, Map<string, Map<Stamp, Memory>>>();

export function memoriesOf(store: Store, path: string): ReadonlyMap<Stamp, Memory> | undefined {
  return remembered.get(store)?.get(path);
}

/** Keeps those of the pipeline's latest results, and forgets the rest. */
export function remember(store: Store, path: string, memories: ReadonlyMap<Stamp, Memory>): void {
  if (memories.size === 0) return;
  const latest = new Set([...store.latestResults(path).values()].map(({ result }) => result.stamp));
  const byPipeline = remembered.getOrInsert(store, new Map());
  const all = [...(byPipeline.get(path) ?? []), ...memories];
  byPipeline.set(path, new Map(all.filter(([stamp]) => latest.has(stamp))));
}
