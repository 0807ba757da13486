import { formatSome, type GitTask, type Outcome, type WorktreeTask } from "@lanebook/engine";
import { generatedFrom } from "../agents/generated.ts";
import type { AttemptContext, Runner, RunPlace } from "../runners/runner.ts";
import { ACTIONS } from "./actions.ts";
import { itemChanges, uncommittedChanges } from "./changes.ts";
import { Git, gitEnvironment } from "./command.ts";
import { GitFailure } from "./failures.ts";
import { gitFolders, withRepositoryLock } from "./lock.ts";
import { commitOf, currentBranch } from "./repository.ts";
import { worktreeFolder } from "./worktree-names.ts";
import { mergeWorktree } from "./worktrees/merge.ts";
import { openWorktree, refuseIfLost, requireRecentGit } from "./worktrees/open.ts";
import { findRecord } from "./worktrees/records.ts";
import { removeWorktree, unmergedWork } from "./worktrees/remove.ts";

export function createGitRunner(place: RunPlace): Runner<GitTask | WorktreeTask> {
  const { home, run, project, secrets } = place;
  let recentGit = false;
  const looked = new Set<string>();

  async function act(git: Git, task: GitTask): Promise<Outcome> {
    if ([task.name, task.from, task.remote, task.message, ...(task.paths ?? [])].some((text) => text?.includes("\0"))) {
      throw new GitFailure("git-bad-value", "git cannot take a value that holds a NUL character");
    }
    return withRepositoryLock(repositoryOf(git), git.place.signal, async () =>
      succeeded(git, await ACTIONS[task.action](git, task)),
    );
  }

  /** The check before the run cannot see what its own cells change, or what a person does before a resume. */
  async function warnOfChanges(
    git: Git,
    { cell, documents = [] }: WorktreeTask,
    { emit }: AttemptContext,
  ): Promise<void> {
    if (looked.has(cell)) return;
    looked.add(cell);
    const own = documents.flatMap((path) => [path, ...generatedFrom(project, path)]);
    const changes = await uncommittedChanges(git.place.cwd, own);
    if (changes.length === 0) return;
    const listed = formatSome(changes);
    emit({ type: "warning", message: `worktrees start from HEAD, without the uncommitted changes to ${listed}` });
  }

  async function open(git: Git, task: WorktreeTask, context: AttemptContext): Promise<Outcome> {
    const repository = repositoryOf(git);
    if (!recentGit) await requireRecentGit(git);
    recentGit = true;
    const { name, reused } = await withRepositoryLock(repository, git.place.signal, async () => {
      await warnOfChanges(git, task, context);
      return openWorktree(git, place, task, repository);
    });
    return { status: "succeeded", output: { text: name }, note: reused ? "reused" : undefined };
  }

  async function finish(git: Git, task: WorktreeTask, { write, emit }: AttemptContext): Promise<Outcome> {
    const worktree = findRecord(home, run, task);
    if (!worktree) {
      await refuseIfLost(git, home, task);
      // We removed it, and we remove none that holds work.
      return { status: "succeeded" };
    }
    if (worktree.state === "ready") {
      // Once the worktree is gone, this is the only record of what the item changed.
      const { files, diff } = await itemChanges(worktreeFolder(home, worktree.name), worktree.base);
      if (files.length > 0) emit({ type: "agent", event: { type: "files-changed", files, diff } });
    }
    return withRepositoryLock(worktree.repository, git.place.signal, async () => {
      if (task.action === "merge" && worktree.state === "ready")
        await mergeWorktree(git, home, worktree, task.cell.replace(/\.merge$/, ""));
      const holds = await unmergedWork(git, home, worktree);
      if (!holds) {
        await removeWorktree(git, home, worktree);
        return { status: "succeeded" };
      }
      const note = `kept ${worktreeFolder(home, worktree.name)}, which holds ${holds}`;
      write("stderr", `${note}\n`);
      return { status: "succeeded", note };
    });
  }

  return {
    async run(task, context) {
      const { signal } = context;
      const checkout = task.worktree === undefined ? project : worktreeFolder(home, task.worktree);
      const git = new Git({
        cwd: task.kind === "git" ? context.cwd : checkout,
        env: { ...gitEnvironment(secrets.environment(process.env, task.secrets)), ...task.env },
        signal,
        secrets: secrets.declared,
        log: (chunk) => context.write("stderr", chunk),
      });
      try {
        if (task.kind === "git") return await act(git, task);
        return await (task.action === "open" ? open(git, task, context) : finish(git, task, context));
      } catch (error) {
        if (signal.aborted) return { status: "stopped" };
        if (!(error instanceof GitFailure) && !(error as NodeJS.ErrnoException).syscall) throw error;
        const code = error instanceof GitFailure ? error.code : "git-failed";
        return { status: "failed", reason: { code, message: secrets.mask((error as Error).message) } };
      }
    },
  };
}

function repositoryOf({ place: { cwd } }: Git): string {
  const repository = gitFolders(cwd)?.common;
  if (!repository)
    throw new GitFailure("git-no-repository", `${cwd} is not in a git repository; run \`git init\` there`);
  return repository;
}

async function succeeded(git: Git, changed: boolean): Promise<Outcome> {
  // The work is done, so a cancel that arrives now must not hide that.
  const steady = git.with({ signal: undefined });
  const [branch = null, sha = null] = await Promise.all([currentBranch(steady), commitOf(steady, "HEAD")]);
  return { status: "succeeded", exitCode: 0, output: { text: JSON.stringify({ branch, sha, changed }), json: true } };
}
