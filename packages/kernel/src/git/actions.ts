import type { GitTask } from "@lanebook/engine";
import type { Git } from "./command.ts";
import { commit } from "./commit.ts";
import { GitFailure } from "./failures.ts";
import { chooseRemote, remotesOf } from "./remotes.ts";
import {
  commitOf,
  config,
  conflict,
  conflictedFiles,
  currentBranch,
  operationInProgress,
  refuseIfInProgress,
} from "./repository.ts";

/** Each says whether it changed anything. A second call with the same task changes nothing. */
type Action = (git: Git, task: GitTask) => Promise<boolean>;

const branch: Action = async (git, task) => {
  const name = await checkedName(git, "branch", task.name);
  if ((await currentBranch(git)) === name) return false;
  if (await commitOf(git, `refs/heads/${name}`)) {
    if (task.from !== undefined) git.place.log?.(`${name} exists already, and keeps its commits\n`);
    await git.change(["switch", "--no-guess", name]);
    return true;
  }
  const published = task.from === undefined ? await onRemote(git, name, task.remote) : undefined;
  const start = task.from === undefined ? [] : [await resolved(git, task.from, task.remote)];
  await git.change(["switch", "--create", name, ...(published ? ["--track", published] : ["--no-track", ...start])]);
  return true;
};

const commitAction: Action = (git, { message, paths }) => {
  if (!message?.trim()) throw new GitFailure("git-bad-value", "the commit's message is empty");
  return commit(git, message, paths);
};

const push: Action = async (git, task) => {
  const name = task.name === undefined ? await currentBranch(git) : await checkedName(git, "branch or tag", task.name);
  if (name === undefined) throw new GitFailure("git-detached", "no branch is checked out; say what to push with name=");
  const isBranch = (await commitOf(git, `refs/heads/${name}`)) !== undefined;
  const ref = `refs/${isBranch ? "heads" : "tags"}/${name}`;
  if (!isBranch && !(await commitOf(git, ref))) {
    throw new GitFailure("git-bad-value", `there is no branch with commits, or tag, named "${name}"`);
  }
  const settings = [`branch.${name}.pushRemote`, "remote.pushDefault", `branch.${name}.remote`];
  const remote = await chooseRemote(git, task.remote, settings);
  const track = isBranch && !(await config(git, `branch.${name}.merge`)) ? ["--set-upstream"] : [];
  // Spelled out, so that a branch which tracks main is never pushed onto main.
  const said = await git.change(["push", "--porcelain", ...track, "--", remote, `${ref}:${ref}`]);
  return !said.includes(`=\t${ref}:${ref}\t`);
};

const pull: Action = async (git, task) => {
  const current = await currentBranch(git);
  const remote = await chooseRemote(git, task.remote, [`branch.${current}.remote`]);
  const named = task.from ?? task.name;
  const tracked = current && (await config(git, `branch.${current}.merge`))?.replace("refs/heads/", "");
  const source = named === undefined ? (tracked ?? current) : await checkedName(git, "branch", named);
  if (!source) throw new GitFailure("git-detached", "no branch is checked out; say what to pull with from=");
  const preference = (await config(git, `branch.${current}.rebase`)) ?? (await config(git, "pull.rebase"));
  const ffOnly = (await config(git, "pull.ff")) === "only";
  const how = preference !== undefined || ffOnly ? [] : ["--no-rebase"];
  const args = ["pull", ...how, "--no-edit", "--no-autostash", "--", remote, source];
  return combine(git, `pulling ${remote}/${source}`, args);
};

const merge: Action = async (git, task) => {
  const source = task.from ?? task.name;
  if (source === undefined) throw new GitFailure("git-bad-value", "say what to merge with from=");
  const sha = await resolved(git, source, task.remote);
  const into = task.from !== undefined && task.name !== undefined && (await checkedName(git, "branch", task.name));
  if (into && into !== (await currentBranch(git))) await git.change(["switch", into]);
  const message = task.message?.trim() || `Merge ${source}`;
  // The flags overrule any `mergeOptions` that would leave the merge uncommitted.
  const args = ["merge", "--commit", "--no-squash", "--no-autostash", "--cleanup=whitespace"];
  return combine(git, `merging ${source}`, [...args, `--message=${message}`, sha]);
};

const tag: Action = async (git, task) => {
  const name = await checkedName(git, "tag", task.name);
  const sha = await resolved(git, task.from ?? "HEAD", task.remote);
  const existing = await commitOf(git, `refs/tags/${name}`);
  if (existing === sha) return false;
  if (existing) {
    const [there, here] = [existing.slice(0, 7), sha.slice(0, 7)];
    throw new GitFailure("git-tag-exists", `tag ${name} is already on ${there}, and is not moved to ${here}`);
  }
  const message = task.message?.trim() ? task.message : undefined;
  const annotation = message === undefined ? [] : ["--annotate", "--cleanup=whitespace", "--file=-"];
  await git.change(["tag", ...annotation, "--", name, sha], message);
  return true;
};

export const ACTIONS: Record<GitTask["action"], Action> = { branch, commit: commitAction, push, pull, merge, tag };

async function checkedName(git: Git, what: string, name: string | undefined): Promise<string> {
  if (name === undefined) throw new GitFailure("git-bad-value", `name the ${what} with name=`);
  // Git would take a leading `-` for an option, and `+` for leave to force.
  if (/^[-+]|^(HEAD|@)$/.test(name) || !(await git.holds("check-ref-format", `refs/heads/${name}`))) {
    throw new GitFailure("git-bad-value", `${JSON.stringify(name)} is not a valid name for a ${what}`);
  }
  return name;
}

/** The remote-tracking branch of that name, as of the last fetch. */
async function onRemote(git: Git, name: string, remote?: string): Promise<string | undefined> {
  const remotes = remote === undefined ? await remotesOf(git) : [remote];
  for (const each of remotes.includes("origin") ? ["origin"] : remotes) {
    if (await commitOf(git, `refs/remotes/${each}/${name}`)) return `refs/remotes/${each}/${name}`;
  }
  return undefined;
}

/** A fresh clone has `develop` only as `origin/develop`. */
async function resolved(git: Git, revision: string, remote?: string): Promise<string> {
  const sha = (await commitOf(git, revision)) ?? (await commitOf(git, (await onRemote(git, revision, remote)) ?? ""));
  if (sha) return sha;
  throw new GitFailure("git-bad-value", `there is no branch, tag or commit ${JSON.stringify(revision)}`);
}

/** Runs a merge or a pull, and undoes it if it stops half way, by a conflict, a hook or a cancel. */
async function combine(git: Git, what: string, args: string[]): Promise<boolean> {
  refuseIfInProgress(git.place.cwd);
  const before = await commitOf(git, "HEAD");
  const isIndexClean = (of: Git): Promise<boolean> => of.holds("diff", "--cached", "--quiet", "--no-relative");
  const wasClean = await isIndexClean(git);
  try {
    await git.change(args);
  } catch (error) {
    const steady = git.with({ signal: undefined });
    const conflicted = await conflictedFiles(steady);
    const operation = operationInProgress(git.place.cwd);
    if (operation) await steady.changeWhole([operation, "--abort"]);
    else if (wasClean && !(await isIndexClean(steady))) await steady.changeWhole(["reset", "--merge"]);
    throw operation && conflicted.length > 0 ? conflict(what, conflicted, "it was aborted") : error;
  }
  return (await commitOf(git, "HEAD")) !== before;
}
