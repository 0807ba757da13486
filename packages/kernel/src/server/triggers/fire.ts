import type { RunSettings } from "@lanebook/engine";
import { prepareRun } from "../../runs/start.ts";
import { earlierDelivery, type Enablement, recordDelivery, recordFiring } from "../../triggers/records.ts";
import { fingerprintOf, readTriggers } from "../../triggers/standing.ts";
import type { Kernel } from "../kernel.ts";

export interface Occasion {
  origin: Extract<RunSettings["origin"], "schedule" | "webhook">;
  /** An occasion that shares one of these with an earlier one has had its run. */
  names: string[];
  /** Only the keys that the pipeline declares as inputs are used. */
  data?: Map<string, string>;
  /** Why it must not start now. It is asked in the same transaction that claims the occasion. */
  obstacle(): string | undefined;
}

export type Fired =
  | { run: string | null; repeated?: true }
  | { refused: "changed" | "invalid" | "busy"; message: string };

const CHANGED: Fired = { refused: "changed", message: "the pipeline has changed since its triggers were enabled" };

/** Starts a run for one occasion, at most once among all kernels, and only of the text that a person agreed to. */
export async function fire(kernel: Kernel, enablement: Enablement, occasion: Occasion): Promise<Fired> {
  const fired = await attempt(kernel, enablement, occasion);
  if ("refused" in fired) recordFiring(kernel.store, enablement.hook, { at: Date.now(), skipped: fired.message });
  else if (fired.run && !fired.repeated)
    recordFiring(kernel.store, enablement.hook, { at: Date.now(), run: fired.run });
  return fired;
}

async function attempt(
  { store, runs }: Kernel,
  { path, hook, fingerprint }: Enablement,
  { origin, names, data, obstacle }: Occasion,
): Promise<Fired> {
  const repeat = (): Fired | undefined => {
    const earlier = earlierDelivery(store, hook, names);
    return earlier && { run: earlier.run, repeated: true };
  };
  const declared = await readTriggers(path);
  const known = repeat();
  if (known) return known;
  if ("problems" in declared || declared.fingerprint !== fingerprint) return CHANGED;
  if (!declared[origin]) return { refused: "changed", message: `the pipeline has no ${origin}` };

  const inputs = Object.fromEntries([...(data ?? [])].filter(([name]) => declared.inputs.includes(name)));
  const prepared = await prepareRun(store, { path, settings: { inputs, variables: {}, selection: {}, origin } });
  if ("problems" in prepared) {
    const errors = prepared.problems.filter(({ severity }) => severity === "error");
    return { refused: "invalid", message: errors.map(({ message }) => message).join("; ") };
  }
  // The files were read again to prepare the run.
  if (fingerprintOf(prepared.sources) !== fingerprint) return CHANGED;

  return store.transaction((): Fired => {
    const busy = obstacle();
    const refused = repeat() ?? (busy === undefined ? undefined : { refused: "busy" as const, message: busy });
    if (refused) return refused;
    const started = runs.start(prepared, false, false);
    if ("problems" in started) return { refused: "busy", message: started.problems[0]?.message ?? "" };
    recordDelivery(store, hook, names, started.run);
    return started;
  });
}
