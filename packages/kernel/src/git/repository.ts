import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatSome } from "@lanebook/engine";
import type { Git } from "./command.ts";
import { GitFailure } from "./failures.ts";
import { gitFolders } from "./lock.ts";

/** Nothing when HEAD is detached. */
export async function currentBranch(git: Git): Promise<string | undefined> {
  return (await git.find("symbolic-ref", "--quiet", "HEAD"))?.replace("refs/heads/", "");
}

export async function commitOf(git: Git, revision: string): Promise<string | undefined> {
  const exit = await git.exit(["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
  return exit.code === 0 ? exit.stdout.trim() : undefined;
}

export function config(git: Git, name: string): Promise<string | undefined> {
  return git.find("config", "--get", name);
}

export function conflictedFiles(git: Git): Promise<string[]> {
  return git.list("diff", "--name-only", "--no-relative", "--diff-filter=U", "-z");
}

/** Paths from the top of the working tree, whatever the user's configuration hides. */
export async function changedFiles(git: Git): Promise<string[]> {
  const options = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none"];
  return (await git.list("status", ...options)).map((entry) => entry.slice(3));
}

const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

export function operationInProgress(folder: string): string | undefined {
  const own = gitFolders(folder)?.own;
  return Object.entries(OPERATIONS).find(([file]) => own && existsSync(join(own, file)))?.[1];
}

/** Somebody's half-done merge is not ours to abort, nor to build on. */
export function refuseIfInProgress(folder: string, except?: string): void {
  const operation = operationInProgress(folder);
  if (!operation || operation === except) return;
  const fix = `finish it, or run \`git ${operation} --abort\``;
  throw new GitFailure("git-in-progress", `a ${operation} is in progress in ${folder}; ${fix}`);
}

export function conflict(what: string, files: string[], aftermath: string): GitFailure {
  return new GitFailure("git-conflict", `${what} conflicts in ${formatSome(files)}; ${aftermath}`);
}
