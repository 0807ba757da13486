import { createRequire } from "node:module";
import Sqlite from "better-sqlite3";
import { StoreError } from "./errors.ts";

/** The library takes the loaded module in place of its path, though its types do not say so. */
let nativeBinding: string | undefined;

/** The library is bundled, which saves milliseconds of every start, so only its installed copy can find the module. */
function loadNativeModule(): string {
  const manifest = createRequire(import.meta.url).resolve("better-sqlite3/package.json");
  return createRequire(manifest)("./lib/binding.js").getBinding();
}

/** The native module loads on first use, so that commands without a store work even when it is broken. */
export function connect(file: string, options: Sqlite.Options): Sqlite.Database {
  try {
    nativeBinding ??= loadNativeModule();
  } catch (error) {
    throw new StoreError(
      "no-sqlite",
      `Lanebook's SQLite module is missing, or does not load on this ${process.platform}-${process.arch} machine`,
      "Install Lanebook again.",
      error,
    );
  }
  return new Sqlite(file, { ...options, nativeBinding });
}
