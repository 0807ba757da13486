import { join } from "node:path";
import type { Stamp } from "@lanebook/engine";
import { formatSome } from "@lanebook/engine";
import { withIndexCopy } from "../git/changes.ts";
import { type Git, gitEnvironment } from "../git/command.ts";
import { explainGitFailure, GitFailure } from "../git/failures.ts";
import { gitFolders } from "../git/lock.ts";
import { commitOf } from "../git/repository.ts";
import { withFileLock } from "../store/file-lock.ts";
import { type FileState, isSameState, readState, stageAll } from "./files.ts";

/** For commits that only hold a tree, and need no person's name. */
const NOBODY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((who) => [
    [`GIT_${who}_NAME`, "Lanebook"],
    [`GIT_${who}_EMAIL`, ""],
  ]),
);

/** In the project's own checkout this is the lock that git cells take. A worktree has one to itself. */
export function withCheckoutLock<Value>({ place }: Git, work: () => Promise<Value>): Promise<Value> {
  const folders = gitFolders(place.cwd);
  if (!folders) throw new GitFailure("git-no-repository", `${place.cwd} is not a git checkout`);
  return withFileLock(join(folders.own, "lanebook-lock"), place.signal, work);
}

/**
 * Does to a checkout what a cell did to its copy on a worker, on top of what has happened here since. It can be
 * repeated. Where the two clash it changes nothing, and the cell's work is kept under a ref.
 */
export function bringHome(git: Git, from: FileState, to: FileState, stamp: Stamp): Promise<void> {
  return withCheckoutLock(git, async () => {
    try {
      const now = await readState(git);
      if (isSameState(now, to)) return;
      const moves = await headMoves(git, from, to, now);
      const files = now.working === from.working ? to.working : await mergeFiles(git, from, to, now);
      await withIndexCopy(git, async (copy) => {
        await stageAll(copy);
        await copy.read("read-tree", "-m", "-u", now.working, files);
      });
      for (const move of moves) await git.changeWhole(move);
      if (moves.length > 0 || (await differ(git, from.staged, to.staged)))
        await git.changeWhole(["read-tree", "--reset", to.staged]);
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      const ref = `refs/lanebook/${stamp}`;
      await git.changeWhole(["update-ref", ref, await commitTree(git, to.working, to.head)]);
      const message = `it ran, but its changes could not be brought here: ${error.message}. They are kept in ${ref}`;
      throw new GitFailure("remote-conflict", message);
    }
  });
}

const differ = async (git: Git, a: string, b: string): Promise<boolean> =>
  a !== b && !(await git.holds("diff-tree", "--quiet", a, b));

function commitTree(git: Git, tree: string, parent: string): Promise<string> {
  const anonymous = git.with({ env: { ...gitEnvironment(), ...NOBODY } });
  return anonymous.read("commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Files of a remote cell", `${tree}^{tree}`);
}

async function mergeFiles(git: Git, from: FileState, to: FileState, now: FileState): Promise<string> {
  const base = await commitTree(git, from.working, from.head);
  const sides = await Promise.all([now, to].map(({ working }) => commitTree(git, working, base)));
  const trial = await git.exit(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...sides]);
  const [tree, ...conflicted] = trial.stdout.split("\0").filter(Boolean);
  if (!tree || trial.code > 1) throw explainGitFailure(["merge"], trial.stderr);
  if (trial.code === 1) throw new GitFailure("git-conflict", `${formatSome(conflicted)} changed here meanwhile`);
  return tree;
}

/** The commands that take HEAD where the cell left it. None of them drops a commit that the cell did not see. */
async function headMoves(git: Git, from: FileState, to: FileState, now: FileState): Promise<string[][]> {
  const isAt = ({ head, branch }: FileState, other: FileState): boolean =>
    head === other.head && branch === other.branch;
  if (isAt(to, from) || isAt(to, now)) return [];
  if (!isAt(now, from)) throw new GitFailure("git-conflict", "HEAD moved both there and here");
  const update = ["update-ref", "-m", "lanebook: from a worker"];
  if (to.branch === undefined) return [[...update, "--no-deref", "HEAD", to.head]];
  const ref = `refs/heads/${to.branch}`;
  if (to.branch === from.branch) return [[...update, ref, to.head, from.head]];
  const own = await commitOf(git, ref);
  if (own && !(await git.holds("merge-base", "--is-ancestor", own, to.head)))
    throw new GitFailure("git-conflict", `it switched to ${to.branch}, which has other commits here`);
  return [
    [...update, ref, to.head],
    ["symbolic-ref", "HEAD", ref],
  ];
}
