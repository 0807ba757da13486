import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";
import { StoreError } from "./errors.ts";

let driver: typeof Sqlite | undefined;

/** The native module loads on first use, so that commands without a store work even when it is broken. */
export function connect(file: string, options: Sqlite.Options): Sqlite.Database {
  try {
    driver ??= createRequire(import.meta.url)("better-sqlite3") as typeof Sqlite;
    return new driver(file, options);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ERR_DLOPEN_FAILED" && code !== "MODULE_NOT_FOUND" && !message.includes("bindings file")) throw error;
    throw new StoreError(
      "needs-rebuild",
      `Lanebook's SQLite module is missing or was not built for Node ${process.versions.node}`,
      "Run `npm rebuild better-sqlite3` in Lanebook's folder, or install Lanebook again.",
      error,
    );
  }
}
