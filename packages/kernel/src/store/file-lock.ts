import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type Sqlite from "better-sqlite3";
import { hasCode } from "./errors.ts";
import { connect } from "./sqlite.ts";

// A connection that was collected as garbage would let go of its lock.
const held = new Set<Sqlite.Database>();

/**
 * Locks a file, unless somebody has, and returns how to unlock it. The operating system drops the lock when its process
 * ends in any way, so no lock is ever stale. Node has no call for such locks, and SQLite does.
 */
export function tryLockFile(file: string): (() => void) | undefined {
  const connection = connect(file, { timeout: 0 });
  try {
    connection.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    connection.close();
    if (hasCode(error, "SQLITE_BUSY")) return undefined;
    throw error;
  }
  held.add(connection);
  return () => {
    held.delete(connection);
    connection.close();
  };
}

/** Only reads, so that two processes that ask at once do not take each other for the holder. */
export function isFileLocked(file: string): boolean {
  let connection: Sqlite.Database | undefined;
  try {
    connection = connect(file, { timeout: 0, readonly: true });
    connection.exec("PRAGMA schema_version");
    return false;
  } catch (error) {
    if (hasCode(error, "SQLITE_BUSY")) return true;
    if (!existsSync(file)) return false;
    throw error;
  } finally {
    connection?.close();
  }
}

/** The last in line for each file, so that callers in one process take turns in order and without polling. */
const lines = new Map<string, Promise<unknown>>();

/** Does `work` once no other caller, in any process, holds the file. Rejects if `signal` aborts before that. */
export async function withFileLock<Outcome>(
  file: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  signal?.throwIfAborted();
  const ahead = lines.get(file);
  const { promise: left, resolve: leave } = Promise.withResolvers<void>();
  const line = Promise.all([ahead, left]).then(() => {
    if (lines.get(file) === line) lines.delete(file);
  });
  lines.set(file, line);
  let unlock: (() => void) | undefined;
  try {
    if (ahead) await unlessAborted(ahead, signal);
    while (!(unlock = tryLockFile(file))) await unlessAborted(setTimeout(10 + Math.random() * 30), signal);
    return await work();
  } finally {
    unlock?.();
    leave();
  }
}

export function unlessAborted(awaited: Promise<unknown>, signal: AbortSignal | undefined): Promise<unknown> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    void awaited.then(resolve).finally(() => signal?.removeEventListener("abort", abort));
  });
}
