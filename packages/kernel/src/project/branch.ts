import { spawnSync } from "node:child_process";

/** `HEAD` if that is detached, and nothing outside a repository. */
export function currentBranch(project: string): string | undefined {
  const { status, stdout } = spawnSync("git", ["branch", "--show-current"], { cwd: project, encoding: "utf8" });
  return status === 0 ? stdout.trim() || "HEAD" : undefined;
}
