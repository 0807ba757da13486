import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../command.ts";
import { commit } from "../commit.ts";
import { explainGitFailure, GitFailure } from "../failures.ts";
import { conflict, currentBranch, refuseIfInProgress } from "../repository.ts";
import { worktreeFolder } from "../worktree-names.ts";
import { type Worktree, writeRecord } from "./records.ts";

const SUBJECT_CHARACTERS = 72;

/**
 * Commits the item's work and merges it. The merge is worked out in git's object store, and the starting checkout only
 * moves forward to the finished commit, so neither a conflict nor a crash leaves a half-done merge there.
 */
export async function mergeWorktree(git: Git, home: string, worktree: Worktree, cell: string): Promise<boolean> {
  const folder = worktreeFolder(home, worktree.name);
  if (!existsSync(join(folder, ".git"))) throw new GitFailure("worktree-damaged", `its worktree ${folder} is gone`);
  const [item, origin] = [git.with({ cwd: folder }), git.with({ cwd: worktree.origin })];
  const title = `${cell}: ${worktree.label.replace(/[\s\0]+/g, " ")}`;
  const subject = Array.from(title.slice(0, 2 * SUBJECT_CHARACTERS))
    .slice(0, SUBJECT_CHARACTERS)
    .join("");
  await commit(item, subject);

  refuseIfInProgress(worktree.origin);
  const [theirs, ours, current] = await Promise.all([
    item.read("rev-parse", "HEAD"),
    origin.read("rev-parse", "HEAD"),
    currentBranch(origin),
  ]);
  await writeRecord(home, { ...worktree, finished: theirs });
  const into = worktree.into ?? "the detached HEAD";
  if (current !== worktree.into) {
    const message = `${worktree.origin} has left ${into}, which this item merges into; switch back and resume`;
    throw new GitFailure("git-branch-changed", message);
  }
  const shared = await origin.find("merge-base", ours, theirs);
  if (shared === theirs) return false;

  let merged = theirs;
  if (shared !== ours) {
    const trial = await origin.exit(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs]);
    const [tree, ...conflicted] = trial.stdout.split("\0").filter(Boolean);
    if (!tree || trial.code > 1) throw explainGitFailure(["merge"], trial.stderr);
    if (trial.code === 1) {
      const fix = `run \`git merge ${worktree.into ?? ours}\` in ${folder}, resolve it and resume`;
      throw conflict(`merging into ${into}`, conflicted, `its worktree is kept: ${fix}`);
    }
    const sign = (await origin.find("config", "--type=bool", "commit.gpgSign")) === "true" ? ["-S"] : [];
    merged = await origin.read("commit-tree", ...sign, "-p", ours, "-p", theirs, "-m", `Merge ${subject}`, tree);
  }
  await origin.changeWhole([
    "merge",
    "--quiet",
    "--ff-only",
    "--no-squash",
    "--no-autostash",
    "--no-overwrite-ignore",
    merged,
  ]);
  await afterMerge(origin);
  return true;
}

/** As in git itself, this hook cannot fail a merge. */
async function afterMerge(origin: Git): Promise<void> {
  try {
    await origin.change(["hook", "run", "--ignore-missing", "post-merge", "--", "0"]);
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
  }
}
