import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { HTTPException } from "hono/http-exception";

/**
 * The real, absolute form of a path from a request, which need not exist yet. Refuses one that leads out of the
 * project, by itself or through a link.
 */
export function confine(project: string, path: string): string {
  if (path.includes("\0")) throw new HTTPException(400, { message: "A path cannot hold a NUL character" });
  const real = resolveLinks(resolve(project, path));
  if (!isInside(project, real)) {
    throw new HTTPException(403, { message: `${path} is outside the project, ${project}` });
  }
  return real;
}

/** Whether `confine` would accept it. */
export function leadsInside(project: string, path: string): boolean {
  try {
    confine(project, path);
    return true;
  } catch {
    return false;
  }
}

/** Both paths are absolute, with links resolved. */
export function isInside(project: string, path: string): boolean {
  return relative(project, path).split(sep)[0] !== "..";
}

function resolveLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT") throw new HTTPException(400, { message });
  }
  const folder = resolveLinks(dirname(path));
  const here = join(folder, basename(path));
  if (!lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink()) return here;
  // Writing through a link to nothing creates its target. `..` in the target must be resolved after its links.
  const target = readlinkSync(here);
  return resolveLinks(target.startsWith(sep) ? target : folder + sep + target);
}
