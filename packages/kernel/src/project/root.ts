import { realpathSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";

export const SHARED_PIPELINES = ".claude/pipelines";

/** Nothing, for whatever reason the path cannot be reached. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function* upFrom(folder: string): Generator<string> {
  yield folder;
  if (dirname(folder) !== folder) yield* upFrom(dirname(folder));
}

/** The nearest folder that exists, at or above `path`, with links resolved. */
function realFolder(path: string): string {
  return realpathSync.native([...upFrom(resolve(path))].find((folder) => statOf(folder)?.isDirectory()) ?? sep);
}

/** The top of the working tree that holds a file or folder, found without starting git. */
export function gitTopLevel(path: string): string | undefined {
  return [...upFrom(realFolder(path))].find((folder) => {
    const marker = statOf(join(folder, ".git"));
    return marker?.isFile() || (marker !== undefined && statOf(join(folder, ".git/HEAD")) !== undefined);
  });
}

/** The project of a document or folder, which need not exist yet. Absolute, with links resolved. */
export function findProject(path: string): string {
  const start = realFolder(path);
  const holdsPipelines = (folder: string): boolean => {
    const shared = join(folder, SHARED_PIPELINES);
    if (!statOf(shared)?.isDirectory()) return false;
    // Personal pipelines must not make every loose document run in the user's home folder.
    return folder !== realFolder(homedir()) || (start + sep).startsWith(shared + sep);
  };
  return gitTopLevel(start) ?? [...upFrom(start)].find(holdsPipelines) ?? start;
}
