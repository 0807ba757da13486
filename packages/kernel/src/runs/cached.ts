import type { Finished, Result, Task } from "@lanebook/engine";
import { lookupCache, saveCache } from "../cache/cache.ts";
import { readLogRange } from "../logs/files.ts";
import { readSettings } from "../project/settings.ts";
import { hasStandIns } from "../store/latest.ts";
import type { AttemptPlace } from "./attempt.ts";
import { digest } from "./world.ts";

/** Gives the cached result of a task if it has one, and otherwise does the work and keeps what succeeds. */
export async function throughCache(
  place: AttemptPlace,
  given: Task,
  cwd: string,
  work: () => Promise<Finished>,
  costUsd: () => number,
): Promise<Finished> {
  const { store, header, settings, host } = place;
  const task = await withAiSources(place, given, cwd);
  const { key, stamp } = task;
  const warn = (message: string): void =>
    place.record({ type: "attempt-progressed", key, progress: { type: "warning", message } });
  const found = settings.noCache ? undefined : await lookupCache(store, header.path, task, cwd);
  if (found && "hit" in found) {
    const { output, exitCode, exports, verdict, note, session, cached } = found.hit;
    found.warnings.forEach(warn);
    const shown = readLogRange(store.home, stamp, 0, REPLAYED_LOG_BYTES);
    if (shown.length > 0) host.onOutput?.(key, stamp, "stdout", shown);
    return {
      status: "succeeded",
      output,
      exitCode,
      exports,
      verdict,
      note,
      session,
      cached: { stamp: found.hit.stamp, savedUsd: cached?.savedUsd ?? 0 },
    };
  }
  if (found) place.record({ type: "attempt-progressed", key, progress: { type: "cache-miss", message: found.miss } });

  const finished = await work();
  const { status } = finished;
  if ((status !== "succeeded" && status !== "failed") || hasStandIns(settings)) return finished;
  const { output, exitCode, exports, verdict, note, session } = finished;
  const result: Result = {
    status,
    stamp,
    log: stamp,
    basis: { definition: "" },
    output,
    exitCode,
    exports,
    verdict,
    note,
    session,
  };
  for (const message of await saveCache(store, header.path, task, cwd, result, costUsd())) warn(message);
  return finished;
}

/** A hit shows the start of what the cell printed when it ran. `lanebook logs` has all of it. */
const REPLAYED_LOG_BYTES = 1024 * 1024;

/** An AI answer also depends on files and settings that the scheduler does not read. */
async function withAiSources({ store, header }: AttemptPlace, task: Task, cwd: string): Promise<Task> {
  if (task.kind !== "ai" || !task.cache) return task;
  const { agentOf, readSchema } = await import("../claude/files.ts");
  const found = await agentOf(task, cwd, header.project);
  const read = readSettings(store.home);
  const { modelLeftToClaude } = await import("../claude/model.ts");
  // A worker's settings cannot be seen from here.
  const claudesModel = task.runsOn === undefined ? await modelLeftToClaude(task, cwd, store.home) : undefined;
  const fingerprint = {
    ...task.cache.fingerprint,
    "the agent's file": digest("problem" in found ? "" : (found.agent?.source ?? "")),
    "its schema": digest(JSON.stringify(await readSchema(task.schema, header.project))),
    "its model": digest(task.model ?? ("settings" in read ? read.settings.defaultModel : undefined) ?? ""),
    ...(claudesModel !== undefined && { "Claude Code's model": claudesModel }),
  };
  return { ...task, cache: { ...task.cache, fingerprint } };
}
