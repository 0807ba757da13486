import { copyFileSync, linkSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Result, Stamp, Task } from "@lanebook/engine";
import { logName } from "../logs/files.ts";
import type { Store } from "../store/store.ts";
import type { WatchedFile, WatchedFiles } from "./watched.ts";

export type CachedTask = Task | Pick<Task, "key" | "stamp" | "cache">;

/** A `miss` says why, in lower case: "src/a.ts changed". */
export type CacheLookup = { hit: Result; warnings: string[] } | { miss: string };

interface Entry {
  result: Result;
  costUsd: number;
  fingerprint: Record<string, string>;
  watched: [path: string, WatchedFile][];
  /** The result's own files, by path in the store, each with its size and time then. */
  stored: Record<string, string>;
}

const NAMED_CHANGES = 3;

/** `path` is the pipeline's, and `cwd` the cell's folder. A hit keeps its stamp, and has its files under the task's. */
export async function lookupCache(store: Store, path: string, task: CachedTask, cwd: string): Promise<CacheLookup> {
  const entry = readEntry(store, path, task);
  if (!entry) return { miss: "it has no cached result" };
  try {
    const { changes, files, empty } = await compare(store, entry, task, cwd);
    if (changes.length > 0) return { miss: describe(changes) };
    if (Object.entries(entry.stored).some(([file, signature]) => signatureOf(store, file) !== signature)) {
      return { miss: "its cached output has been removed or changed" };
    }
    // The entry moves to this run, so that it lasts for as long as it is used.
    const result = linkFiles(store, entry, task.stamp);
    writeEntry(store, path, task, result, entry.costUsd, files);
    return { hit: { ...result, cached: { savedUsd: entry.costUsd } }, warnings: empty.map(matchesNothing) };
  } catch (error) {
    return { miss: unreadable(error) };
  }
}

/** Takes the result of an attempt that really ran, once its log is closed, and returns warnings. */
export async function saveCache(
  store: Store,
  path: string,
  task: CachedTask,
  cwd: string,
  result: Result,
  costUsd: number,
): Promise<string[]> {
  if (!task.cache || result.standIn || result.cached) return [];
  const earlier = readEntry(store, path, task);
  const forget = (): unknown => store.database.run("DELETE FROM cache WHERE path = ? AND key = ?", path, task.key);
  try {
    if (result.status === "failed") {
      // The very work that once succeeded has now failed, and a hit would hide that.
      if (earlier && (await compare(store, earlier, task, cwd)).changes.length === 0) forget();
      return [];
    }
    if (result.output?.masked || Object.values(result.exports ?? {}).some((set) => set && typeof set === "object")) {
      forget();
      return ["not cached, because its output or exports hold a secret"];
    }
    const { files, empty } = await readWatched(store, task, cwd, earlier);
    writeEntry(store, path, task, result, costUsd, files);
    return empty.map(matchesNothing);
  } catch (error) {
    forget();
    return [`not cached, because ${unreadable(error)}`];
  }
}

async function readWatched(store: Store, { cache }: CachedTask, cwd: string, entry?: Entry) {
  if (!cache?.watch.length) return { files: new Map() as WatchedFiles, empty: [] };
  return (await import("./watched.ts")).readWatched(cache.watch, cwd, store.home, new Map(entry?.watched));
}

async function compare(store: Store, entry: Entry, task: CachedTask, cwd: string) {
  const fingerprint = task.cache?.fingerprint ?? {};
  const changes = Object.keys({ ...entry.fingerprint, ...fingerprint })
    .filter((part) => entry.fingerprint[part] !== fingerprint[part])
    .map((part) => `${part} changed`);
  const { files, empty } = await readWatched(store, task, cwd, entry);
  const before = new Map(entry.watched);
  for (const [file, { digest }] of files) {
    if (before.get(file)?.digest !== digest) changes.push(`${file} ${before.has(file) ? "changed" : "was added"}`);
  }
  for (const file of before.keys()) if (!files.has(file)) changes.push(`${file} was removed`);
  return { changes, files, empty };
}

function describe(changes: string[]): string {
  const more = changes.length - NAMED_CHANGES;
  return changes.slice(0, NAMED_CHANGES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function matchesNothing(glob: string): string {
  return `watch=${glob} matches no file; it is relative to the cell's folder`;
}

function unreadable(error: unknown): string {
  if (!(error as NodeJS.ErrnoException).syscall) throw error;
  return `a file cannot be read (${(error as Error).message})`;
}

function readEntry(store: Store, path: string, { key }: CachedTask): Entry | undefined {
  const row = store.database.get<{ entry: string }>("SELECT entry FROM cache WHERE path = ? AND key = ?", path, key);
  return row && (JSON.parse(row.entry) as Entry);
}

function writeEntry(
  store: Store,
  path: string,
  task: CachedTask,
  result: Result,
  costUsd: number,
  files: WatchedFiles,
) {
  const stored: Entry["stored"] = {};
  for (const file of [result.log && logName(result.log), result.output?.file]) {
    const signature = file && signatureOf(store, file);
    if (signature) stored[file] = signature;
  }
  const entry: Entry = { result, costUsd, fingerprint: task.cache?.fingerprint ?? {}, watched: [...files], stored };
  const [run = ""] = task.stamp.split("/");
  store.database.run("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)", path, task.key, run, JSON.stringify(entry));
}

/** `${id.file}` hands a stored file to later cells, which may change it. */
function signatureOf({ home }: Store, file: string): string | undefined {
  const stats = statSync(join(home, file), { throwIfNoEntry: false });
  return stats && `${stats.size} ${stats.mtimeMs}`;
}

function linkFiles({ home }: Store, { result, stored }: Entry, stamp: Stamp): Result {
  const renamed = (file: string): string => `runs/${stamp}${extname(file)}`;
  for (const file of Object.keys(stored)) {
    const [from, to] = [join(home, file), join(home, renamed(file))];
    if (from === to) continue;
    mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    rmSync(to, { force: true });
    try {
      linkSync(from, to);
    } catch {
      // Some file systems have no hard links, and all limit their number.
      copyFileSync(from, to);
    }
  }
  const { log, output } = result;
  return { ...result, log: log && stamp, output: output?.file ? { ...output, file: renamed(output.file) } : output };
}
