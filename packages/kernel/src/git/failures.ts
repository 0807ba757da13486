import { stripVTControlCharacters } from "node:util";
import { formatSome } from "@lanebook/engine";

/** Ends a git task, whose runner makes it the task's reason. */
export class GitFailure extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const KNOWN: [pattern: RegExp, code: string, message: string][] = [
  [/^fatal: not a git repository/m, "git-no-repository", "its folder is not in a git repository"],
  [
    /^\*\*\* Please tell me who you are|^fatal: (empty ident name|no (email|name) was given)/m,
    "git-no-identity",
    "git does not know who you are; set user.name and user.email with `git config`",
  ],
  [
    /terminal prompts disabled|^fatal: Authentication failed|Permission denied \(publickey/m,
    "git-credentials",
    "git could not sign in to the remote, and cannot ask here; set up a credential helper or an SSH agent",
  ],
  [
    /\[rejected\] \((fetch first|non-fast-forward)\)/,
    "git-rejected",
    "the remote has commits that this branch lacks; pull before pushing",
  ],
];

const QUOTED_LENGTH = 300;

export function explainGitFailure(args: string[], said: string): GitFailure {
  const known = KNOWN.find(([pattern]) => pattern.test(said));
  if (known) return new GitFailure(known[1], known[2]);
  const overwritten = /would be overwritten by \w+:\n((?:(?:\t|  ).*\n)+)/.exec(said)?.[1];
  if (overwritten) {
    const files = formatSome(overwritten.trim().split(/\n\s+/));
    return new GitFailure("git-dirty", `it would overwrite uncommitted changes to ${files}; commit or stash them`);
  }
  const lines = stripVTControlCharacters(said)
    .split("\n")
    .filter((line) => line.trim() && !line.startsWith("hint:"));
  const cause =
    lines.find((line) => /^(fatal:|!\t)/.test(line)) ?? lines.find((line) => line.startsWith("error:")) ?? lines.at(-1);
  const quoted = cause?.replace(/^(fatal:|error:|!\t\S+)\s*/, "").slice(0, QUOTED_LENGTH);
  return new GitFailure("git-failed", `git ${args[0]} failed${quoted ? `: ${quoted}` : ", perhaps in a hook"}`);
}
