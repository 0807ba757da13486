import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { withIndexCopy } from "../git/changes.ts";
import type { Git } from "../git/command.ts";

/** All that git knows of a checkout, in ids of objects. What it ignores is no part of it. */
export interface FileState {
  head: string;
  branch?: string;
  /** Trees, or `head` itself where nothing is uncommitted. */
  staged: string;
  working: string;
}

/** Secrets stay where they are. The brackets keep git from objecting where `.env` is ignored. */
const ALL_BUT_SECRETS = ["--", ".", ":(exclude,glob)[.]env"];

export const isSameState = (a: FileState, b: FileState): boolean =>
  a.head === b.head && a.branch === b.branch && a.staged === b.staged && a.working === b.working;

export const stageAll = (git: Git): Promise<string> => git.read("add", "--all", ...ALL_BUT_SECRETS);

export async function readState(git: Git): Promise<FileState> {
  const options = ["--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--untracked-files=normal", "--no-renames"];
  const entries = await git.list("status", ...options, "--ignore-submodules=dirty", ...ALL_BUT_SECRETS);
  const header = (name: string): string =>
    entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2] ?? "";
  const head = header("oid");
  const branch = header("head") === "(detached)" ? undefined : header("head");
  if (entries.every((entry) => entry.startsWith("# "))) return { head, branch, staged: head, working: head };
  return withIndexCopy(git, async (copy) => {
    const staged = await copy.read("write-tree");
    await stageAll(copy);
    return { head, branch, staged, working: await copy.read("write-tree") };
  });
}

/** Writes the objects that `state` has and `known` lacks into `folder`, and returns the file if there are any. */
export async function packState(git: Git, state: FileState, known: string[], folder: string) {
  const wanted = [state.head, state.staged, state.working].filter((id) => !known.includes(id));
  if (wanted.length === 0) return undefined;
  const revisions = [...wanted, ...known.flatMap((id) => [`^${id}`, `^${id}^{tree}`])];
  const args = ["pack-objects", "--quiet", "--revs", "--stdout"];
  const file = join(folder, "outgoing.pack");
  await git.pipe(args, Readable.from(`${revisions.join("\n")}\n`), createWriteStream(file));
  return file;
}

/** Does nothing if no pack has come. */
export async function unpack(git: Git, file: string): Promise<void> {
  if (existsSync(file)) await git.pipe(["unpack-objects", "-q"], createReadStream(file));
}
