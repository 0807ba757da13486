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

/** ID on the command line: one instance's key, or the address that all instances of a cell share. */
export function instancesNamed(run: RunState, name: string): InstanceState[] {
  return orderedInstances(run).filter(
    (instance) =>
      instance.key === name || (addressOf(instance) === name && instance.kind !== "item" && instance.kind !== "round"),
  );
}

export function unknownCell(run: RunState, name: string): Refusal {
  const meant = nearest(name, new Set(orderedInstances(run).flatMap((cell) => [addressOf(cell), cell.key])));
  const fix = meant ? `Did you mean "${meant}"?` : `See its cells with: ${commandLine("show", run.id)}`;
  return refuse("unknown-cell", `run ${run.id} has no cell "${name}"`, fix);
}
