import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { escapePath, glob } from "tinyglobby";

export interface WatchedFile {
  digest: string;
  /** While this holds, the file need not be read again. */
  signature?: string;
}

/** By path from the cell's folder. */
export type WatchedFiles = Map<string, WatchedFile>;

/** A file changed this recently could change again within one tick of its file system's clock. */
const SETTLED_MS = 2000;
const STREAMED_BYTES = 1024 * 1024;
const FILES_PER_TURN = 200;

/** `empty` has the globs that match nothing. Lanebook's own `home` is never watched. */
export async function readWatched(
  globs: string[],
  cwd: string,
  home: string,
  known?: WatchedFiles,
): Promise<{ files: WatchedFiles; empty: string[] }> {
  // A path such as `app/[id]/page.tsx` means that file, if there is one.
  const asGlob = (pattern: string) => (existsSync(resolve(cwd, pattern)) ? escapePath(pattern) : pattern);
  const isExclusion = (pattern: string): boolean => /^!(?!\()/.test(pattern);
  const excluded = globs.filter(isExclusion).map((pattern) => asGlob(pattern.slice(1)));
  const homeFromHere = relative(cwd, home);
  if (!homeFromHere.startsWith("..") && homeFromHere !== "") excluded.push(escapePath(homeFromHere));

  const files: WatchedFiles = new Map();
  const empty: string[] = [];
  for (const pattern of globs.filter((each) => !isExclusion(each))) {
    const ignore = /(^|\/)\.git(\/|$)/.test(pattern) ? excluded : [...excluded, "**/.git"];
    const paths = await glob(asGlob(pattern), { cwd, dot: true, ignore });
    if (paths.length === 0) empty.push(pattern);
    for (const path of paths) {
      if (files.has(path)) continue;
      const file = await readFile(resolve(cwd, path), known?.get(path));
      if (file) files.set(path, file);
      if (files.size % FILES_PER_TURN === 0) await setImmediate();
    }
  }
  return { files, empty };
}

async function readFile(path: string, known?: WatchedFile): Promise<WatchedFile | undefined> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  const signature = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  if (known?.signature === signature) return known;
  const settled = Date.now() - stats.ctimeMs > SETTLED_MS;
  const hash = createHash("sha256").update(stats.mode & 0o100 ? "x" : "-");
  if (stats.size < STREAMED_BYTES) hash.update(readFileSync(path));
  else for await (const chunk of createReadStream(path, { highWaterMark: STREAMED_BYTES })) hash.update(chunk);
  return { digest: hash.digest("base64url").slice(0, 22), signature: settled ? signature : undefined };
}
