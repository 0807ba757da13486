import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A run asks around each of its cells, so git is only started where the usual file does not say. */
function branchInHeadFile(project: string): string | undefined {
  try {
    // A repository that keeps its references in a table names a branch `.invalid` here.
    return /^ref: refs\/heads\/([^.].*)/.exec(readFileSync(join(project, ".git/HEAD"), "utf8"))?.[1];
  } catch {
    return undefined;
  }
}

/** `HEAD` if that is detached, and nothing outside a repository. */
export function currentBranch(project: string): string | undefined {
  const named = branchInHeadFile(project);
  if (named !== undefined) return named;
  const { status, stdout } = spawnSync("git", ["branch", "--show-current"], { cwd: project, encoding: "utf8" });
  return status === 0 ? stdout.trim() || "HEAD" : undefined;
}
