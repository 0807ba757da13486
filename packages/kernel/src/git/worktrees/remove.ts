import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { formatCount, formatSome } from "@lanebook/engine";
import type { Git } from "../command.ts";
import { GitFailure } from "../failures.ts";
import { changedFiles, currentBranch, operationInProgress } from "../repository.ts";
import { worktreeFolder } from "../worktree-names.ts";
import { removeRecord, type Worktree, writeRecord } from "./records.ts";

/** What removing the worktree and its branch would lose, if anything. In doubt, that is something. */
export async function unmergedWork(git: Git, home: string, worktree: Worktree): Promise<string | undefined> {
  if (worktree.state === "removing") return undefined;
  const folder = worktreeFolder(home, worktree.name);
  const checkedOut = worktree.state === "ready" && existsSync(folder);
  if (!existsSync(worktree.repository)) return checkedOut ? "files of a repository that has moved or gone" : undefined;
  if (checkedOut && !existsSync(join(folder, ".git"))) return "files that git no longer knows";
  try {
    return checkedOut
      ? await workInFolder(git.with({ cwd: folder }), worktree)
      : await unmergedCommits(git.with({ cwd: worktree.repository }), worktree, []);
  } catch (error) {
    if (error instanceof GitFailure) return `files that could not be checked (${error.message})`;
    throw error;
  }
}

async function workInFolder(git: Git, worktree: Worktree): Promise<string | undefined> {
  const operation = operationInProgress(git.place.cwd);
  if (operation) return `an unfinished ${operation}`;
  const [changed, current, differences] = await Promise.all([
    changedFiles(git),
    currentBranch(git),
    git.read("diff-tree", "-r", worktree.base, "HEAD"),
  ]);
  if (changed.length > 0) return `uncommitted changes to ${formatSome(changed)}`;
  // A submodule's commits live inside the worktree, even once the commit that points at them is merged.
  const submodules = [...differences.matchAll(/^:\d+ 160000 .*\t(.*)$/gm)].map(([, path = ""]) => path);
  const filled = submodules.filter((path) => path.startsWith('"') || existsSync(join(git.place.cwd, path, ".git")));
  if (filled.length > 0) return `commits of the repository in ${formatSome(filled)}`;
  return unmergedCommits(git, worktree, ["HEAD"], current);
}

/** Commits are merged once the starting checkout has them, or a branch that is not an item's. */
async function unmergedCommits(git: Git, worktree: Worktree, tips: string[], current?: string) {
  const { branch, base, into, origin } = worktree;
  const elsewhere = [base, "--exclude=lanebook-*/*", ...(current ? [`--exclude=${current}`] : []), "--branches"];
  if (into) elsewhere.push(`refs/heads/${into}`);
  else if (existsSync(origin)) elsewhere.push(await git.with({ cwd: origin }).read("rev-parse", "HEAD"));
  const range = [...tips, `refs/heads/${branch}`, "--not", ...elsewhere, "--"];
  const count = Number(await git.read("rev-list", "--count", "--ignore-missing", ...range));
  return count > 0 ? formatCount(count, "unmerged commit") : undefined;
}

/** Only for one in which `unmergedWork` has found none. It can be repeated from any step. */
export async function removeWorktree(git: Git, home: string, worktree: Worktree): Promise<void> {
  await writeRecord(home, { ...worktree, state: "removing" });
  await discardFolder(git, home, worktree);
  if (existsSync(worktree.repository)) {
    // Git refuses a branch that is gone, or that somebody has checked out elsewhere. Neither is a fault.
    await git.with({ cwd: worktree.repository, signal: undefined }).exit(["branch", "-D", worktree.branch]);
  }
  removeRecord(home, worktree);
}

/** Names its own worktree to git, as `git worktree prune` would also drop the user's on a disk that is not mounted. */
export async function discardFolder(git: Git, home: string, { name, repository }: Worktree): Promise<void> {
  const folder = worktreeFolder(home, name);
  await rm(folder, { recursive: true, force: true });
  if (!existsSync(repository)) return;
  await git.with({ cwd: repository, signal: undefined }).exit(["worktree", "remove", "--force", "--force", folder]);
}
