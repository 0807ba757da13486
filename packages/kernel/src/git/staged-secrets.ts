import { formatSome } from "@lanebook/engine";
import type { Git } from "./command.ts";
import { explainGitFailure, GitFailure } from "./failures.ts";
import { commitOf } from "./repository.ts";

/** A shorter secret, such as a test database's password, may be an ordinary word. */
const SHORTEST_SECRET = 12;
/** Git tries every pathspec on every file, so past this many it is quicker to search them all. */
const MOST_PATHSPECS = 200;

/** Git searches by line, and in a key of several, the short ones are the same for all keys. */
const longestLine = (text: string): string => text.split(/\r?\n/).reduce((a, b) => (b.length > a.length ? b : a));

const pathspecOf = (file: string): string => `:(top,literal)${file}`;

/** Searches what git has stored, which a filter may have encrypted. The texts stay off the command line. */
async function filesHolding(git: Git, where: "--cached" | "HEAD", files: string[], texts: string[]): Promise<string[]> {
  const search = ["grep", "--fixed-strings", "-f", "-", "-lz", "--full-name", "--no-color", "--no-recurse-submodules"];
  if (files.length === 0) return [];
  const pathspecs = files.length > MOST_PATHSPECS ? [":/"] : files.map(pathspecOf);
  const { code, stdout, stderr } = await git.exit([...search, where, "--", ...pathspecs], { input: texts.join("\n") });
  if (code > 1) throw explainGitFailure(search, stderr);
  const found = new Set(stdout.split("\0"));
  return files.filter((file) => found.has(where === "HEAD" ? `HEAD:${file}` : file));
}

/** Fails if what is staged under `paths` adds a secret to a file, and unstages that file so that it can be ignored. */
export async function refuseStagedSecrets(git: Git, paths: string[]): Promise<void> {
  const secrets = [...(git.place.secrets ?? [])]
    .map(([name, value = ""]) => ({ name, text: longestLine(value) }))
    .filter(({ text }) => text.length >= SHORTEST_SECRET);
  if (secrets.length === 0) return;
  const staged = await git.list(
    "diff",
    "--cached",
    "--name-only",
    "-z",
    "--no-relative",
    "--diff-filter=d",
    "--",
    ...paths,
  );
  const suspects = await filesHolding(
    git,
    "--cached",
    staged,
    secrets.map(({ text }) => text),
  );
  if (suspects.length === 0) return;

  const hasHead = await commitOf(git, "HEAD");
  const names: string[] = [];
  let files = new Set<string>();
  for (const { name, text } of secrets) {
    const before = new Set(hasHead ? await filesHolding(git, "HEAD", suspects, [text]) : []);
    const added = new Set(await filesHolding(git, "--cached", suspects, [text])).difference(before);
    if (added.size > 0) names.push(name);
    files = files.union(added);
  }
  if (files.size === 0) return;
  const unstage = ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git.change(unstage, [...files].map(pathspecOf).join("\0"));
  const fix = "take it out, or have git ignore the file";
  throw new GitFailure("git-secret", `it would commit ${names.join(" and ")}, in ${formatSome([...files])}; ${fix}`);
}
