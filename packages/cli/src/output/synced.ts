import { join } from "node:path";
import type { Synced } from "@lanebook/kernel/library";
import { inertLine } from "./inert.ts";
import { shownPath } from "./paths.ts";

const DONE = { none: "Kept", create: "Created", update: "Updated", remove: "Removed" };
const NEEDED = { none: "is up to date", create: "is missing", update: "is out of date", remove: "has no pipeline" };

export function describeSynced(project: string, synced: Synced, onlyChecked = false): string {
  const path = shownPath(join(project, synced.path));
  if (synced.action === "blocked") return `Cannot sync ${path}: ${inertLine(`${synced.message}. ${synced.fix}`)}`;
  return onlyChecked ? `${path} ${NEEDED[synced.action]}` : `${DONE[synced.action]} ${path}`;
}
