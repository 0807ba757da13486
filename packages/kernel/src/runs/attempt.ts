import type {
  Answer,
  EventBody,
  Exports,
  Finished,
  Memory,
  Outcome,
  Progress,
  Question,
  RunHeader,
  RunSettings,
  Signal,
  Task,
} from "@lanebook/engine";
import { worktreeFolder } from "../git/worktree-names.ts";
import { OutputError } from "../logs/files.ts";
import { type AttemptLog, openLog } from "../logs/log.ts";
import { storeOutput } from "../logs/outputs.ts";
import type { AttemptContext, Runner } from "../runners/runner.ts";
import type { RunSecrets } from "../secrets/secrets.ts";
import type { Store } from "../store/store.ts";
import { maskDeep } from "./masking.ts";
import { folderWithin, unmetNeed } from "./needs.ts";
import type { RunHost } from "./requests.ts";

/** What an attempt has of its sitting. */
export interface AttemptPlace {
  store: Store;
  header: RunHeader;
  settings: RunSettings;
  secrets: RunSecrets;
  requiredSecrets(task: Task): string[];
  runner: Runner;
  host: RunHost;
  record(event: EventBody): void;
  signal(signal: Signal): void;
  ask(task: Task, question: Question, signal: AbortSignal): Promise<Answer>;
}

export function folderOf({ store, header }: AttemptPlace, { worktree, cwd }: Pick<Task, "worktree" | "cwd">): string {
  const base = worktree === undefined ? header.project : worktreeFolder(store.home, worktree);
  return folderWithin(base, cwd);
}

/** Runs one task, from the cache if it can. Nothing that it returns, logs or reports holds a secret, but `memory`. */
export async function runAttempt(place: AttemptPlace, task: Task, abort: AbortController): Promise<Finished> {
  const { secrets } = place;
  const cwd = folderOf(place, task);
  // A sub-pipeline that was found only as the run went may declare more.
  if (task.secrets.length > 0) secrets.add(task.secrets);
  const unmet = task.runsOn === undefined && unmetNeed(cwd, secrets, place.requiredSecrets(task));
  if (unmet) return unmet;
  let earlierUsd = 0;
  let costUsd = 0;
  const emit = (progress: Progress): void => {
    place.record({ type: "attempt-progressed", key: task.key, progress: maskDeep(progress, secrets) });
    if (progress.type === "reattached") earlierUsd = progress.spentUsd;
    if (progress.type !== "usage") return;
    costUsd = progress.usage.costUsd;
    place.signal({ type: "spent", stamp: task.stamp, usd: costUsd + (progress.usage.guessedUsd ?? 0) - earlierUsd });
  };
  const work = (): Promise<Finished> => execute(place, task, cwd, abort, emit);
  if (!task.cache) return work();
  const { throughCache } = await import("./cached.ts");
  return throughCache(place, task, cwd, work, () => costUsd);
}

async function execute(
  place: AttemptPlace,
  task: Task,
  cwd: string,
  abort: AbortController,
  emit: AttemptContext["emit"],
): Promise<Finished> {
  const { store, secrets, host } = place;
  const { key, stamp } = task;

  const log = openLog(
    store.home,
    stamp,
    secrets,
    (stream, bytes) => host.onOutput?.(key, stamp, stream, bytes),
    () => abort.abort(),
  );
  const context: AttemptContext = {
    signal: abort.signal,
    cwd,
    write: log.write,
    emit,
    ask: host.canAsk ? (question) => place.ask(task, question, abort.signal) : undefined,
    attach: host.onTerminal && ((terminal) => host.onTerminal?.(key, terminal)),
    exitedLater: (exitCode) => place.signal({ type: "exited-later", stamp, exitCode }),
  };
  try {
    const outcome = await place.runner.run(
      task.kind === "ai" ? { ...task, prompt: secrets.mask(task.prompt) } : task,
      context,
    );
    const finished = masked(place, task, outcome, log);
    return log.failure ? { status: "failed", reason: log.failure, final: true } : finished;
  } catch (error) {
    if (error instanceof OutputError) return { status: "failed", reason: error.reason, final: true };
    throw error;
  } finally {
    log.close();
  }
}

function masked({ store, secrets }: AttemptPlace, task: Task, outcome: Outcome, log: AttemptLog): Finished {
  const { output: answer, exports: exported = {}, reason, note, maskedOutput, ...rest } = outcome;
  const entries = Object.entries(exported);
  for (const [name, value] of entries) if (value !== null) secrets.noticeExport(name, value);
  const hidden = new Map(
    entries.flatMap(([name, value]) => (value !== null && secrets.mask(value) !== value ? [[name, value]] : [])),
  );
  const exports: Exports = Object.fromEntries(
    entries.map(([name, value]) => [name, hidden.has(name) ? { masked: true } : value]),
  );

  // What a model says never turns back into a secret, so only a script's output has a true text.
  const { output, unmasked: unmaskedHere } =
    task.kind === "shell"
      ? log.output()
      : {
          output: answer && { ...storeOutput(store.home, task.stamp, secrets.mask(answer.text)), json: answer.json },
          unmasked: undefined,
        };
  if (output && maskedOutput) output.masked = true;
  const unmasked = maskedOutput ? maskedOutput.trueText : unmaskedHere;
  const memory: Memory = { output: unmasked, exports: Object.fromEntries(hidden) };
  return {
    ...rest,
    reason: maskDeep(reason, secrets),
    note: note === undefined ? undefined : secrets.mask(note),
    output,
    exports: entries.length > 0 ? exports : undefined,
    memory: unmasked !== undefined || hidden.size > 0 ? memory : undefined,
  };
}
