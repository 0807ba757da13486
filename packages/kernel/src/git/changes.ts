import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { splitDiff } from "@lanebook/engine";
import { gitTopLevel } from "../project/root.ts";
import { Git, gitEnvironment } from "./command.ts";
import { explainGitFailure, GitFailure } from "./failures.ts";
import { gitFolders } from "./lock.ts";
import { changedFiles, commitOf } from "./repository.ts";

const DIFF_LIMIT_BYTES = 1024 * 1024;
const ITEM_DIFF_BYTES = 200_000;

export interface ItemChanges {
  files: { path: string; added: number; removed: number }[];
  diff: string;
}

/** All that an item has changed in its worktree, committed or not. */
export async function itemChanges(folder: string, base: string): Promise<ItemChanges> {
  const diff = await workingTreeDiff(folder, ITEM_DIFF_BYTES, base);
  return { files: splitDiff(diff).files.map(({ path, added, removed }) => ({ path, added, removed })), diff };
}

/**
 * The files, from the repository's top, that a commit of everything would take, but for the absolute paths in `except`.
 * None outside a repository, or where git cannot read it: the git cell then fails with the cause.
 */
export async function uncommittedChanges(project: string, except: string[] = []): Promise<string[]> {
  const top = gitTopLevel(project);
  if (!top) return [];
  try {
    return (await changedFiles(new Git({ cwd: top }))).filter((file) => !except.includes(join(top, file)));
  } catch (error) {
    if (error instanceof GitFailure) return [];
    throw error;
  }
}

/**
 * All changes since a commit as a unified diff, new files included. A diff that is cut, or cannot be made, says so in a last
 * line in brackets, so an empty one always means that nothing has changed.
 */
export async function workingTreeDiff(folder: string, limitBytes = DIFF_LIMIT_BYTES, since = "HEAD"): Promise<string> {
  const top = gitTopLevel(folder);
  if (!top || !gitFolders(folder)) return `[No diff: ${folder} is not in a git repository]\n`;
  try {
    return await withIndexCopy(new Git({ cwd: top }), async (git) => {
      await git.read("add", "--intent-to-add", "--all");
      const base = (await commitOf(git, since)) ?? (await git.read("hash-object", "-t", "tree", "/dev/null"));
      const plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];
      const { code, stdout, stderr } = await git.exit(["-c", "core.quotePath=false", "diff", ...plain, base, "--"], {
        limit: limitBytes,
      });
      const bytes = Buffer.from(stdout);
      if (bytes.length <= limitBytes) {
        if (code !== 0) throw explainGitFailure(["diff"], stderr);
        return stdout;
      }
      const shown = bytes.subarray(0, bytes.lastIndexOf("\n", limitBytes) + 1).toString();
      const total = await git.read("diff", "--shortstat", base, "--");
      return `${shown}[The diff is cut here. In all:${total}]\n`;
    });
  } catch (error) {
    if (error instanceof GitFailure) return `[No diff: ${error.message}]\n`;
    throw error;
  }
}

/** Lets `work` stage files without touching what the person has staged. */
export async function withIndexCopy<Value>(git: Git, work: (git: Git) => Promise<Value>): Promise<Value> {
  const scratch = mkdtempSync(join(tmpdir(), "lanebook-index-"));
  try {
    const [index, copy] = [join(gitFolders(git.place.cwd)?.own ?? scratch, "index"), join(scratch, "index")];
    // Its time tells git which entries it cannot trust.
    if (existsSync(index)) cpSync(index, copy, { preserveTimestamps: true });
    return await work(git.with({ env: { ...gitEnvironment(), GIT_INDEX_FILE: copy } }));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
