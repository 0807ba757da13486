import { addressOf } from "@lanebook/engine";
import type { InstanceState, Key, RunState } from "@lanebook/engine";
import type { Database } from "./database.ts";
import { hasStandIns } from "./latest.ts";

/** What one instance of a cell took, its retries included. */
export interface Sample {
  durationMs: number;
  /** `null` when it is not known in full. */
  costUsd: number | null;
}

const SAMPLES_KEPT = 20;

/** Called once when a sitting ends, which is cheaper than a write for each cell. */
export function recordSamples(database: Database, run: RunState): void {
  if (hasStandIns(run.settings)) return;
  for (const [address, samples] of samplesOfSitting(run)) {
    const sql = "SELECT recent FROM samples WHERE path = ? AND address = ?";
    const earlier = JSON.parse(database.get<{ recent: string }>(sql, run.path, address)?.recent ?? "[]") as unknown[];
    const pairs = samples.map(({ durationMs, costUsd }) => [durationMs, costUsd]);
    const recent = JSON.stringify([...earlier, ...pairs].slice(-SAMPLES_KEPT));
    database.run("INSERT OR REPLACE INTO samples VALUES (?, ?, ?)", run.path, address, recent);
  }
}

export function readSamples(database: Database, path: string): Map<string, Sample[]> {
  const rows = database.all<{ address: string; recent: string }>("SELECT * FROM samples WHERE path = ?", path);
  return new Map(
    rows.map(({ address, recent }) => [
      address,
      (JSON.parse(recent) as [number, number | null][]).map(([durationMs, costUsd]) => ({ durationMs, costUsd })),
    ]),
  );
}

function samplesOfSitting(run: RunState): Map<string, Sample[]> {
  const sittingStart = run.sittings.at(-1)?.startedAt ?? 0;
  const attemptsOf = ({ attempts }: InstanceState) => attempts.filter(({ startedAt }) => startedAt >= sittingStart);

  // A result that was not worked for now says nothing of what the work takes, nor does a container around one.
  const shortened = new Set<Key>();
  const shorten = (from?: Key): void => {
    for (let key = from; key !== undefined; key = run.instances.get(key)?.parent) shortened.add(key);
  };
  for (const instance of run.instances.values()) {
    if (instance.result && (instance.result.cached || attemptsOf(instance).length === 0)) shorten(instance.key);
    if (wholeOverTaken(instance) > 1) shorten(instance.parent);
  }

  const samples = new Map<string, Sample[]>();
  for (const instance of run.instances.values()) {
    const { key, kind, result } = instance;
    if (kind === "item" || kind === "round" || kind === "approval" || shortened.has(key)) continue;
    if (instance.status !== result?.status || (result.status === "failed" && !result.allowed)) continue;
    const attempts = attemptsOf(instance);
    const costUsd =
      run.sittings.length > 1 && kind === "ai"
        ? attempts.reduce((total, { usage }) => total + (usage?.costUsd ?? 0), 0)
        : instance.costUsd;
    const address = addressOf(instance);
    if (!samples.has(address)) samples.set(address, []);
    const durationMs = attempts.reduce((total, { startedAt, endedAt = startedAt }) => total + endedAt - startedAt, 0);
    const scale = wholeOverTaken(instance);
    samples.get(address)?.push({
      durationMs: Math.round(durationMs * scale),
      costUsd: instance.costIncomplete ? null : costUsd * scale,
    });
  }
  return samples;
}

/** An `each` with a `limit` is a trial, from which the whole list is estimated. */
function wholeOverTaken({ items }: InstanceState): number {
  return items?.taken ? items.listed / items.taken : 1;
}
