import { nearest } from "@lanebook/document";
import { addressOf, type InstanceState, orderedInstances, type RunState } from "@lanebook/engine";
import { findProject, openStore, readRun, type Refusal, type Store } from "@lanebook/kernel";
import { isRefusal, refuse } from "../command.ts";
import { commandLine } from "../output/paths.ts";

/** RUN on the command line: an id, a unique prefix, or `last` for this project's latest. */
export function openRun(given: string): { store: Store; run: RunState } | Refusal {
  const store = openStore();
  const found = store.findRun(given, findProject("."));
  return isRefusal(found) ? found : { store, run: readRun(store, found.id) };
}

/**
 * ID on the command line: one instance's key, or the address that all instances of a cell share. A cell of a
 * sub-pipeline also answers to its bare id, if no other has that address.
 */
export function instancesNamed(run: RunState, name: string): InstanceState[] {
  const instances = orderedInstances(run);
  const isCell = ({ kind }: InstanceState): boolean => kind !== "item" && kind !== "round";
  const exact = instances.filter(
    (instance) => instance.key === name || (isCell(instance) && addressOf(instance) === name),
  );
  return exact.length > 0 ? exact : instances.filter((instance) => isCell(instance) && instance.id === name);
}

export function unknownCell(run: RunState, name: string): Refusal {
  const meant = nearest(name, new Set(orderedInstances(run).flatMap((cell) => [addressOf(cell), cell.key])));
  const fix = meant ? `Did you mean "${meant}"?` : `See its cells with: ${commandLine("show", run.id)}`;
  return refuse("unknown-cell", `run ${run.id} has no cell "${name}"`, fix);
}
