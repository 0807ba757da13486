import { resolve } from "node:path";
import { formatCount } from "@lanebook/engine";
import { Git } from "../git/command.ts";
import { GitFailure } from "../git/failures.ts";
import { chooseRemote } from "../git/remotes.ts";
import { commitOf, config, currentBranch } from "../git/repository.ts";
import { gitTopLevel } from "../project/root.ts";

/** Where a worker gets the project's code. */
export interface Origin {
  remote: string;
  url: string;
  /** The newest commit under HEAD that the remote has. */
  base: string;
  /** Whose commits a worker makes. */
  author: { name?: string; email?: string };
}

/** Throws a `GitFailure`. Commits that the remote lacks are one too, unless the run may have made them itself. */
export async function findOrigin(project: string, mustBePushed: boolean): Promise<Origin> {
  if (!gitTopLevel(project)) throw new GitFailure("git-no-repository", `${project} is not in a git repository`);
  const git = new Git({ cwd: project });
  const [head, branch, name, email] = await Promise.all([
    commitOf(git, "HEAD"),
    currentBranch(git),
    config(git, "user.name"),
    config(git, "user.email"),
  ]);
  if (!head) throw new GitFailure("git-no-commit", "the repository has no commit");
  const remote = await chooseRemote(git, undefined, [`branch.${branch}.pushRemote`, `branch.${branch}.remote`]);
  const [url, listed] = await Promise.all([
    git.read("remote", "get-url", "--", remote),
    git.read("rev-list", "--boundary", head, "--not", `--remotes=${remote}`),
  ]);
  const lines = listed.split("\n").filter(Boolean);
  const unpushed = lines.filter((line) => !line.startsWith("-")).length;
  const base = unpushed === 0 ? head : lines.find((line) => line.startsWith("-"))?.slice(1);
  if (!base || (mustBePushed && unpushed > 0)) {
    const message = `${branch ?? "HEAD"} has ${formatCount(unpushed, "commit")} that ${remote} lacks`;
    throw new GitFailure("unpushed", message);
  }
  return { remote, url: forWorker(url, project), base, author: { name, email } };
}

/** A worker signs in with its own credentials, and does not start in this folder. */
function forWorker(url: string, project: string): string {
  return /^[^/]+:/.test(url) ? url.replace(/^(https?:\/\/)[^/]*@/, "$1") : resolve(project, url);
}
