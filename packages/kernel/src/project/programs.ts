import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";
import { statOf } from "./root.ts";

/** The absolute path of what a shell in `cwd` would run for `name`. */
export function findProgram(
  name: string,
  { path = process.env.PATH, cwd = process.cwd() }: { path?: string; cwd?: string } = {},
): string | undefined {
  const folders = name.includes("/") ? [""] : (path?.split(delimiter) ?? []);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isProgram);
}

function isProgram(file: string): boolean {
  if (!statOf(file)?.isFile()) return false;
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
