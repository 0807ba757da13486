import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { gitTopLevel } from "../project/root.ts";
import { hasCode } from "../store/errors.ts";
import { withFileLock } from "../store/file-lock.ts";

/** `own` holds a working tree's index and HEAD, and `common` what all of the repository's working trees share. */
export function gitFolders(folder: string): { own: string; common: string } | undefined {
  const top = gitTopLevel(folder);
  if (!top) return undefined;
  const pointer = (file: string): string => readFileSync(file, "utf8").replace(/^gitdir: |\r?\n$/g, "");
  const marker = join(top, ".git");
  const own = statSync(marker).isFile() ? resolve(top, pointer(marker)) : marker;
  if (!existsSync(own)) return undefined;
  const common = existsSync(join(own, "commondir")) ? resolve(own, pointer(join(own, "commondir"))) : own;
  return { own, common: realpathSync.native(common) };
}

/**
 * Does `work` once nothing else of Lanebook's, in any process or worktree, is working on the repository around `folder`.
 * Outside a repository it waits for nothing. It rejects with the signal's reason if that aborts first.
 */
export function withGitLock<Outcome>(
  folder: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  const common = gitFolders(folder)?.common;
  return common ? withRepositoryLock(common, signal, work) : work();
}

export async function withRepositoryLock<Outcome>(
  common: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  let started = false;
  try {
    return await withFileLock(join(common, "lanebook-lock"), signal, () => {
      started = true;
      return work();
    });
  } catch (error) {
    // A repository that we cannot write to can still be read, and git words its own refusal of anything more.
    if (!started && hasCode(error, "SQLITE_CANTOPEN", "SQLITE_READONLY")) return work();
    throw error;
  }
}
