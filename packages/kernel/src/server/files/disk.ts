import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { LIMITS } from "@lanebook/document";
import { HTTPException } from "hono/http-exception";
import { readDocument } from "../../project/read.ts";
import { wordsOf } from "../errors.ts";

// All of this is synchronous, so that no other request can come between a check and the write that relies on it.

/** A file as it was at one moment. Equal versions mean equal bytes. */
export interface Snapshot {
  text: string;
  version: string;
}

export type SaveResult = { saved: true; version: string } | { saved: false; onDisk: Snapshot | null };

export const versionOf = (text: string): string => createHash("sha256").update(text).digest("base64url");

const SYSTEM_REFUSALS: Record<string, string> = {
  EACCES: "The file or its folder is read-only",
  EPERM: "The file or its folder is read-only",
  EROFS: "The disk is read-only",
  ENOSPC: "The disk is full",
  EDQUOT: "Your disk quota is used up",
  ENOTDIR: "A file is where one of its folders should be",
  ENAMETOOLONG: "The name is too long",
  ENOENT: "The file is no longer there",
};

/** Turns what the system refuses into a message for the person. */
export function changing<Result>(change: () => Result): Result {
  try {
    return change();
  } catch (error) {
    const message = SYSTEM_REFUSALS[(error as NodeJS.ErrnoException).code ?? ""];
    throw message ? new HTTPException(409, { message }) : error;
  }
}

/** Null if there is no such file. Refuses one that is not UTF-8, which a save would damage. */
export function readSnapshot(file: string): Snapshot | null {
  const read = readDocument(file);
  if ("source" in read) return { text: read.source, version: versionOf(read.source) };
  if (!fs.existsSync(file)) return null;
  throw new HTTPException(422, { message: wordsOf(read) });
}

/** Writes `text` if the file is still at `expected`, which is null for one that must not exist yet. */
export function saveSnapshot(file: string, text: string, expected: string | null): SaveResult {
  const bytes = Buffer.from(text);
  if (bytes.length > LIMITS.documentBytes) {
    throw new HTTPException(413, { message: `A document may hold ${LIMITS.documentBytes / 2 ** 20} MB at most` });
  }
  const version = versionOf(text);
  const before = readSnapshot(file);
  if (expected !== null && before?.version === version) return { saved: true, version };
  if ((before?.version ?? null) !== expected) return { saved: false, onDisk: before };

  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // A rename asks only the folder's permission, and would replace a read-only file.
  if (stats) fs.accessSync(file, fs.constants.W_OK);
  else fs.mkdirSync(dirname(file), { recursive: true });

  removeAbandonedCopies(dirname(file));
  const copy = join(dirname(file), `.lanebook-${process.pid}.tmp`);
  try {
    fs.writeFileSync(copy, bytes, { flag: "wx", flush: true, mode: stats?.mode });
    if (stats) copyPermissions(stats, copy);
    // Reaching the disk takes long enough for another program to have written.
    const onDisk = readSnapshot(file);
    if (onDisk?.version !== before?.version) return { saved: false, onDisk };
    // A rename would part a file from its hard links. If the kernel dies in this write, the whole copy is left.
    if (stats && stats.nlink > 1) overwrite(file, bytes);
    else fs.renameSync(copy, file);
    return { saved: true, version };
  } finally {
    fs.rmSync(copy, { force: true });
  }
}

/** A kernel killed in a save leaves its copy, which a commit would pick up. The browser's draft repeats that save. */
function removeAbandonedCopies(folder: string): void {
  for (const name of fs.readdirSync(folder)) {
    const pid = Number(/^\.lanebook-(\d+)\.tmp$/.exec(name)?.[1]);
    if (pid === process.pid || (pid && !isRunning(pid))) fs.rmSync(join(folder, name), { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function overwrite(file: string, bytes: Buffer): void {
  fs.writeFileSync(file, bytes, { flag: "r+", flush: true });
  fs.truncateSync(file, bytes.length);
}

function copyPermissions({ uid, gid, mode }: fs.Stats, file: string): void {
  try {
    fs.chownSync(file, uid, gid);
  } catch {
    // Only root may give a file away, and a save matters more than its owner.
  }
  fs.chmodSync(file, mode);
}

/** Changes whenever the file or folder does, at the cost of one `stat`. */
export function stampOf(file: string): string {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "missing";
  } catch {
    return "unreadable";
  }
}
