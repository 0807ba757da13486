import { existsSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { applyPatches, parsePipeline, setFrontmatter } from "@lanebook/document";
import { syncAfterChange, type Synced } from "../agents/sync.ts";
import { MARKDOWN_EXTENSION } from "../project/find.ts";
import { readDocument } from "../project/read.ts";
import { refusal } from "../project/refusal.ts";
import { SHARED_PIPELINES } from "../project/root.ts";
import { changeFile } from "../project/write.ts";
import type { Refusal } from "../runs/requests.ts";
import { saveSnapshot } from "../server/files/disk.ts";

/** In the project, so that its cells run there, but ignored, so that no commit cell takes it along. */
const SCRATCH = `${SHARED_PIPELINES}/.scratch`;

const taken = (path: string): Refusal => refusal("exists", `${path} already exists`, "Give another name.");

/** `name`, or `name-2` and so on: the first that fits. */
function firstName(name: string, fits: (name: string) => boolean): string {
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? name : `${name}-${number}`;
    if (fits(candidate)) return candidate;
  }
}

/** A name like this one that no shared pipeline has. */
export function freeName(project: string, name: string): string {
  return firstName(name, (candidate) => !existsSync(join(project, SHARED_PIPELINES, `${candidate}.md`)));
}

/** Where a new pipeline would go, relative to the project. A bare name is shared, and a path starts at `from`. */
export function placeForPipeline(project: string, name: string, from = project): { path: string } | Refusal {
  const hasExtension = MARKDOWN_EXTENSION.test(name);
  if (/(^|\/)\.*$/.test(name.trim().replace(MARKDOWN_EXTENSION, "")))
    return refusal("usage", `"${name}" is not a name for a pipeline`, "Give one such as deploy, or docs/deploy.md.");
  const file = hasExtension ? name : `${name}.md`;
  const isPath = hasExtension || name.includes("/");
  const path = isPath ? relative(project, resolve(from, file)) : `${SHARED_PIPELINES}/${file}`;
  return changeFile(project, path, (real) => (existsSync(real) ? taken(path) : { path }));
}

/** A copy for the file at `path`: the frontmatter's `name`, if there is one, follows the file's. */
export function renamedFor(path: string, source: string): string {
  const pipeline = parsePipeline(source);
  const name = basename(path).replace(MARKDOWN_EXTENSION, "");
  if ((pipeline.frontmatter.name ?? name) === name) return source;
  return applyPatches(source, setFrontmatter(pipeline, ["name"], name));
}

/** Never replaces a file. */
export function createPipeline(project: string, path: string, source: string): { agent?: Synced } | Refusal {
  const outcome = changeFile(project, path, (file) => saveSnapshot(file, source, null));
  if ("problems" in outcome) return outcome;
  return outcome.saved ? { agent: syncAfterChange(project, [path])[0] } : taken(path);
}

/** The same text always has the same path, and so one history. A copy that somebody has edited is left to them. */
export function scratchPath(project: string, name: string, source: string): string {
  const pathOf = (candidate: string): string => `${SCRATCH}/${candidate}.md`;
  return pathOf(
    firstName(name, (candidate) => {
      const file = join(project, pathOf(candidate));
      const read = readDocument(file);
      return "source" in read ? read.source === source : !existsSync(file);
    }),
  );
}

/** Gives a pipeline that has no file one to run from. */
export function scratchCopy(project: string, name: string, source: string): { path: string } | Refusal {
  const path = scratchPath(project, name, source);
  for (const [file, text] of Object.entries({ [`${SCRATCH}/.gitignore`]: "*\n", [path]: source })) {
    const outcome = changeFile(project, file, (real) => saveSnapshot(real, text, null));
    if ("problems" in outcome) return outcome;
  }
  return { path };
}
