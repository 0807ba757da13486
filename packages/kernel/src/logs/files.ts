import { closeSync, mkdirSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Reason, Stamp } from "@lanebook/engine";

/** An expected failure to read or store output. `message` is written for people. */
export class OutputError extends Error {
  readonly reason: Reason;

  constructor(code: string, message: string) {
    super(message);
    this.reason = { code, message };
  }
}

export function storageError(error: unknown, path: string): OutputError {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === "ENOSPC" || code === "EDQUOT"
    ? new OutputError("disk-full", `the disk is full, so its output could not be saved in ${dirname(path)}`)
    : new OutputError("log-failed", `its output could not be saved: ${message}`);
}

/** Relative to the store's folder. */
export const logName = (stamp: Stamp): string => `runs/${stamp}.log`;
export const outputName = (stamp: Stamp): string => `runs/${stamp}.out`;

/** The file does not exist until the attempt has written something. */
export function logPath(home: string, stamp: Stamp): string {
  return resolve(home, logName(stamp));
}

export function openPrivate(path: string, flags: "a" | "w"): number {
  try {
    return openSync(path, flags, 0o600);
  } catch {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return openSync(path, flags, 0o600);
  }
}

export function writePrivate(path: string, chunks: Iterable<Uint8Array>): void {
  try {
    const file = openPrivate(path, "w");
    try {
      for (const chunk of chunks) writeFileSync(file, chunk);
    } finally {
      closeSync(file);
    }
  } catch (error) {
    throw storageError(error, path);
  }
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Bytes from `start` up to `end`, or as many of them as there are. */
export function readRange(path: string, start = 0, end = Infinity): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(end, sizeOf(path)) - start));
  if (bytes.length === 0) return bytes;
  const file = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}

/** The first `length` bytes of a file, a piece at a time. */
export function* piecesOf(path: string, length: number): Generator<Buffer> {
  const step = 1024 * 1024;
  for (let start = 0; start < length; start += step) yield readRange(path, start, Math.min(length, start + step));
}

export function logSize(home: string, stamp: Stamp): number {
  return sizeOf(logPath(home, stamp));
}

export function readLogRange(home: string, stamp: Stamp, start = 0, end = Infinity): Buffer {
  return readRange(logPath(home, stamp), start, end);
}
