import { createRequire } from "node:module";
import Sqlite from "better-sqlite3";
import { StoreError } from "./errors.ts";

// Named outright: the library's own search for it takes several milliseconds of every start.
const NATIVE_MODULE = "better-sqlite3/build/Release/better_sqlite3.node";

/** The library takes the loaded module in place of its path, though its types do not say so. */
let nativeBinding: string | undefined;

/** The native module loads on first use, so that commands without a store work even when it is broken. */
export function connect(file: string, options: Sqlite.Options): Sqlite.Database {
  try {
    nativeBinding ??= createRequire(import.meta.url)(NATIVE_MODULE) as string;
  } catch (error) {
    throw new StoreError(
      "needs-rebuild",
      `Lanebook's SQLite module is missing or was not built for Node ${process.versions.node}`,
      "Run `npm rebuild better-sqlite3` in Lanebook's folder, or install Lanebook again.",
      error,
    );
  }
  return new Sqlite(file, { ...options, nativeBinding });
}
