import { existsSync } from "node:fs";
import { join } from "node:path";
import type { WorktreeTask } from "@lanebook/engine";
import type { RunPlace } from "../../runners/runner.ts";
import type { Git } from "../command.ts";
import { GitFailure } from "../failures.ts";
import { commitOf, currentBranch } from "../repository.ts";
import { worktreeFolder } from "../worktree-names.ts";
import { findRecord, type Worktree, worktreeName, writeRecord } from "./records.ts";
import { discardFolder, removeWorktree } from "./remove.ts";

export type Opened = { name: string; reused: boolean };

const branchOf = (name: string): string => `lanebook-${name}`;

function lost(folder: string): GitFailure {
  return new GitFailure("worktree-lost", `its worktree ${folder} was deleted with its work; start a new run for it`);
}

/** For a worktree that has no record. We remove its branch first, so one that is left shows that somebody else did it. */
export async function refuseIfLost(git: Git, home: string, { name }: WorktreeTask): Promise<void> {
  if (name !== undefined && (await commitOf(git, `refs/heads/${branchOf(name)}`)))
    throw lost(worktreeFolder(home, name));
}

/** `git` is in the checkout to start from. */
export async function openWorktree(git: Git, place: RunPlace, task: WorktreeTask, repository: string): Promise<Opened> {
  const { home, run } = place;
  let known = findRecord(home, run, task);
  if (!known) await refuseIfLost(git, home, task);
  if (known?.state === "removing") {
    await removeWorktree(git, home, known);
    known = undefined;
  }
  const worktree = known ?? (await planWorktree(git, place, task, repository));
  const { name, branch } = worktree;
  const folder = worktreeFolder(home, name);
  if (known?.state === "ready") {
    if (existsSync(join(folder, ".git"))) return { name, reused: true };
    if (existsSync(folder)) throw new GitFailure("worktree-damaged", `${folder} has lost its .git file; move it away`);
    // Its finished cells would not run again, so an empty worktree would pass for their work.
    if (!known.finished) throw lost(folder);
  }

  await writeRecord(home, { ...worktree, state: "creating" });
  if (known) await discardFolder(git, home, known);
  const start = known && ((await commitOf(git, `refs/heads/${branch}`)) ?? known.finished);
  await git.change(["worktree", "add", "--quiet", "--no-track", "-B", branch, folder, start ?? worktree.base]);
  await writeRecord(home, { ...worktree, state: "ready" });
  return { name, reused: false };
}

async function planWorktree(git: Git, place: RunPlace, task: WorktreeTask, repository: string): Promise<Worktree> {
  const [base, into] = await Promise.all([commitOf(git, "HEAD"), currentBranch(git)]);
  if (!base) throw new GitFailure("git-no-commit", "the repository has no commit for a worktree to start from");
  const { run, project, secrets } = place;
  const label = secrets.mask(task.label);
  const name = worktreeName(run, task.item, label);
  const branch = branchOf(name);
  const origin = git.place.cwd;
  return { run, key: task.item, label, name, branch, state: "creating", project, repository, origin, base, into };
}

/** Checked before any work is done, since the merge at the end needs `merge-tree --write-tree`. */
export async function requireRecentGit(git: Git): Promise<void> {
  const [version, major, minor] = /(\d+)\.(\d+)/.exec(await git.read("version")) ?? [];
  if (Number(major) * 1000 + Number(minor) >= 2038) return;
  throw new GitFailure("git-too-old", `worktrees need git 2.38 or later, and this is ${version}`);
}
