import { formatSome } from "@lanebook/engine";
import type { Git } from "./command.ts";
import { GitFailure } from "./failures.ts";
import { conflictedFiles, operationInProgress, refuseIfInProgress } from "./repository.ts";
import { refuseStagedSecrets } from "./staged-secrets.ts";

const isExclusion = (path: string): boolean => /^:([!^]|\([^)]*exclude)/.test(path);

/** False if there was nothing to commit. With `paths`, whatever else the user has staged stays out, and stays staged. */
export async function commit(git: Git, message: string, paths?: string[]): Promise<boolean> {
  refuseIfInProgress(git.place.cwd, "merge");
  const conflicted = await conflictedFiles(git);
  if (conflicted.length > 0) {
    const fix = "resolve them and stage the files with `git add`";
    throw new GitFailure(
      "git-conflict",
      `${formatSome(conflicted)} still ${conflicted.length > 1 ? "have" : "has"} conflicts; ${fix}`,
    );
  }
  const only = paths ? await stagePaths(git, paths) : await stageAll(git);
  if (!only) return false;
  await refuseStagedSecrets(git, only);
  await git.change(["commit", "--cleanup=whitespace", "--file=-", "--", ...only], message);
  return true;
}

async function hasStaged(git: Git, paths: string[]): Promise<boolean> {
  return !(await git.holds("diff", "--cached", "--quiet", "--no-relative", "--ignore-submodules=none", "--", ...paths));
}

async function stageAll(git: Git): Promise<[] | undefined> {
  await git.change(["add", "--all"]);
  return operationInProgress(git.place.cwd) || (await hasStaged(git, [])) ? [] : undefined;
}

/** Returns the paths that have changes, if any has, since git refuses to commit one that it does not know. */
async function stagePaths(git: Git, paths: string[]): Promise<string[] | undefined> {
  const exclusions = paths.filter(isExclusion);
  const wanted = paths.filter((path) => !isExclusion(path));
  if (wanted.length === 0 && exclusions.length > 0) wanted.push(".");

  // All are checked before any is staged. One that is gone is fine if git once knew it: the commit may be a repeat.
  const present: string[] = [];
  for (const path of wanted) {
    if (await git.read("ls-files", "--cached", "--others", "--directory", "--", path)) present.push(path);
    else if (!(await git.exit(["rev-list", "-1", "HEAD", "--", path])).stdout) {
      throw new GitFailure("git-no-path", `paths names ${path}, which matches no file`);
    }
  }
  if (present.length > 0) await git.change(["add", "--all", "--", ...present, ...exclusions]);

  const changed: string[] = [];
  for (const path of wanted) if (await hasStaged(git, [path, ...exclusions])) changed.push(path);
  return changed.length > 0 ? [...changed, ...exclusions] : undefined;
}
