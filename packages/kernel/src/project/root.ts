import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** The git top level around `folder`; outside git, the folder that holds `.claude/pipelines`; else `folder` itself. */
export function findProject(folder: string): string {
  const start = realpathSync.native(folder);
  return nearestWith(start, ".git") ?? nearestWith(start, ".claude/pipelines") ?? start;
}

function nearestWith(folder: string, entry: string): string | undefined {
  if (existsSync(join(folder, entry))) return folder;
  return dirname(folder) === folder ? undefined : nearestWith(dirname(folder), entry);
}
