/** The store cannot be used, for a reason that a person can put right. */
export class StoreError extends Error {
  override readonly name = "StoreError";
  /** The run that it cut short, if one was going. */
  run?: string;

  constructor(
    readonly code: "no-sqlite" | "damaged" | "newer" | "unwritable" | "busy" | "lost-run",
    message: string,
    readonly fix: string,
    cause?: unknown,
  ) {
    super(message, { cause });
  }
}

export function hasCode(error: unknown, ...prefixes: string[]): boolean {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "string" && prefixes.some((prefix) => code.startsWith(prefix));
}

/** Words what the disk or SQLite reported about `file`. Anything else is a bug, and is returned as it is. */
export function explainStoreFailure(error: unknown, file: string): unknown {
  const detail = (error as Error).message;
  if (hasCode(error, "SQLITE_CORRUPT", "SQLITE_NOTADB")) {
    return new StoreError(
      "damaged",
      `the history database ${file} is damaged (${detail}), and has been kept as it is`,
      "Restore it from a backup, or move it and its -wal file elsewhere to start an empty history.",
      error,
    );
  }
  if (hasCode(error, "SQLITE_BUSY")) {
    const fix = "Close the program that has it open, or continue a suspended Lanebook, and try again.";
    return new StoreError("busy", `another process keeps ${file} locked`, fix, error);
  }
  const sqliteCodes = ["SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_PERM"];
  if (hasCode(error, ...sqliteCodes) || (error as NodeJS.ErrnoException).syscall) {
    const fix = "Check the folder's permissions and free space, or set LANEBOOK_HOME to another folder.";
    return new StoreError("unwritable", `cannot write ${file} (${detail})`, fix, error);
  }
  return error;
}
