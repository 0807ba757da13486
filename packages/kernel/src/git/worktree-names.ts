import { join } from "node:path";

/** `name` is the output of the worktree's `open` task. */
export function worktreeFolder(home: string, name: string): string {
  return join(home, "worktrees", name);
}
