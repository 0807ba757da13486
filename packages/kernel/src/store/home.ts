import { mkdirSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** `~` and `~/path`, where no shell has expanded them. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir);
}

/** Where history, logs, the cache, worktrees and settings live. It may not exist yet. */
export function defaultHome(env: NodeJS.ProcessEnv = process.env): string {
  if (env.LANEBOOK_HOME) return resolve(expandHome(env.LANEBOOK_HOME));
  if (env.XDG_STATE_HOME && isAbsolute(env.XDG_STATE_HOME)) return join(env.XDG_STATE_HOME, "lanebook");
  return join(homedir(), process.platform === "darwin" ? "Library/Application Support" : ".local/state", "lanebook");
}

/** Creates a folder that only its owner can enter, and returns its path with links resolved. */
export function ensurePrivateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realpathSync.native(folder);
}

/** A new home is ignored by git, so that no commit cell takes its logs if `LANEBOOK_HOME` is inside a project. */
export function ensureHome(folder: string): string {
  const home = ensurePrivateFolder(folder);
  if (readdirSync(home).length === 0) writeFileSync(join(home, ".gitignore"), "*\n");
  return home;
}
