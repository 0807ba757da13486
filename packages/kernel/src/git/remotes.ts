import type { Git } from "./command.ts";
import { GitFailure } from "./failures.ts";
import { config } from "./repository.ts";

export async function remotesOf(git: Git): Promise<string[]> {
  return (await git.read("remote")).split("\n").filter(Boolean);
}

/** The one named, else the first that one of `settings` names, else `origin`, else the only one. */
export async function chooseRemote(git: Git, named: string | undefined, settings: string[]): Promise<string> {
  const remotes = await remotesOf(git);
  if (remotes.length === 0) {
    throw new GitFailure("git-no-remote", "the repository has no remote; add one with `git remote add origin URL`");
  }
  for (const setting of named === undefined ? settings : []) {
    const configured = await config(git, setting);
    if (configured && remotes.includes(configured)) return configured;
  }
  const chosen = named ?? (remotes.length === 1 ? remotes[0] : "origin");
  if (chosen && remotes.includes(chosen)) return chosen;
  throw new GitFailure("git-no-remote", `there is no remote "${chosen}"; set remote= to one of ${remotes.join(", ")}`);
}
