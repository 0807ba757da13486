import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Key, WorktreeTask } from "@lanebook/engine";
import writeFileAtomic from "write-file-atomic";
import { worktreeFolder } from "../worktree-names.ts";

/** Kept beside the worktree, and written before each step, so that after a crash we know what its folder is worth. */
export interface Worktree {
  run: string;
  key: Key;
  label: string;
  name: string;
  branch: string;
  /** Only one that is `ready` can hold work that exists nowhere else. */
  state: "creating" | "ready" | "removing";
  project: string;
  /** The repository's common git folder. */
  repository: string;
  /** The checkout that it was made from, its commit then and, unless it was detached, its branch. */
  origin: string;
  base: string;
  into?: string;
  /** The commit that holds all of the item's work, once it has come to its merge. */
  finished?: string;
}

// Four bytes each at worst, well within a file name.
const SLUG_CHARACTERS = 40;

const digestOf = (key: Key): string => createHash("sha256").update(key).digest("hex").slice(0, 10);

/** Valid as a folder and in a branch's name for any text. The key's digest keeps items that read alike apart. */
export function worktreeName(run: string, key: Key, label: string): string {
  const words = label.normalize().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*/gu) ?? ["item"];
  const slug = Array.from(words.join("-")).slice(0, SLUG_CHARACTERS).join("").replace(/-$/, "");
  return `${run}/${slug}-${digestOf(key)}`;
}

function recordFile(home: string, run: string, key: Key): string {
  return worktreeFolder(home, `${run}/.${digestOf(key)}.json`);
}

function parseRecord(file: string): Worktree | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8")) as Worktree;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export function readRecord(home: string, run: string, key: Key): Worktree | undefined {
  return parseRecord(recordFile(home, run, key));
}

/** The item's worktree in this run, or else the one that it carries on in, whose name starts with its run. */
export function findRecord(home: string, run: string, { item, name }: WorktreeTask): Worktree | undefined {
  return readRecord(home, run, item) ?? (name === undefined ? undefined : readRecord(home, dirname(name), item));
}

export async function writeRecord(home: string, worktree: Worktree): Promise<void> {
  const file = recordFile(home, worktree.run, worktree.key);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, JSON.stringify(worktree));
}

export function removeRecord(home: string, { run, key }: Worktree): void {
  const file = recordFile(home, run, key);
  rmSync(file, { force: true });
  try {
    rmdirSync(dirname(file));
  } catch {
    // The run has other worktrees.
  }
}

/** Of one run, or of all. */
export function listRecords(home: string): Worktree[] {
  const namesIn = (name: string): string[] =>
    existsSync(worktreeFolder(home, `${name}/`)) ? readdirSync(worktreeFolder(home, name)) : [];
  return namesIn(".").flatMap((each) =>
    namesIn(each)
      .filter((name) => /^\..*\.json$/.test(name))
      .flatMap((name) => parseRecord(worktreeFolder(home, join(each, name))) ?? []),
  );
}
