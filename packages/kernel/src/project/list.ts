import { join } from "node:path";
import { KIND_NAMES, parsePipeline, type Pipeline } from "@lanebook/document";
import { MARKDOWN_EXTENSION } from "./find.ts";
import { findProgram } from "./programs.ts";
import { readDocument } from "./read.ts";
import { gitTopLevel, SHARED_PIPELINES } from "./root.ts";

export interface PipelineFile {
  /** Relative to the project. */
  path: string;
  source: string;
  /** Present if the listing had to parse it, so that a caller need not do so again. */
  pipeline?: Pipeline;
}

/** From the last listing, which a server repeats whenever a file may have changed. */
let verdicts = new Map<string, boolean>();

/** The project's markdown files that hold cells, shared ones first. Ignored files count only if they are shared. */
export async function listPipelines(project: string): Promise<PipelineFile[]> {
  const opensCell = new RegExp(String.raw`^\uFEFF?[ \t>]*::+[ \t]*(${KIND_NAMES.join("|")})\b`, "im");
  const paths = await listMarkdown(project);
  const earlier = verdicts;
  verdicts = new Map();
  return paths.flatMap((path) => {
    const read = readDocument(join(project, path));
    if ("problems" in read) return [];
    const { source } = read;
    if (!opensCell.test(source)) return [];
    const pipeline = earlier.has(source) ? undefined : parsePipeline(source);
    verdicts.set(source, pipeline ? meansCells(pipeline) : earlier.get(source) === true);
    return verdicts.get(source) ? { path, source, pipeline } : [];
  });
}

/** A manual that only shows cells in code fences has none. A cell that is misspelt still counts. */
export function meansCells({ cells, diagnostics }: Pipeline): boolean {
  return cells.length > 0 || diagnostics.some(({ severity, code }) => severity === "error" && code !== "no-cells");
}

/** Relative paths. One may name a file that git knows and that has been deleted since. */
export async function listMarkdown(project: string): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  const options = { cwd: project, caseSensitiveMatch: false };
  const [shared, others] = await Promise.all([
    glob(`${SHARED_PIPELINES}/**/*.{md,markdown}`, options),
    listWithGit(project).then(
      (listed) =>
        listed ?? glob("**/*.{md,markdown}", { ...options, ignore: ["**/node_modules"], followSymbolicLinks: false }),
    ),
  ]);
  return [...new Set([...shared.sort(), ...others.sort()])];
}

async function listWithGit(project: string): Promise<string[] | undefined> {
  if (!gitTopLevel(project) || !findProgram("git")) return undefined;
  const { execFile } = await import("node:child_process");
  // Listing must run nothing that a repository's own configuration names.
  const command = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const files = ["--exclude=node_modules", "--", ":(icase)*.md", ":(icase)*.markdown"];
  return new Promise((resolve) => {
    execFile("git", [...command, ...files], { cwd: project, maxBuffer: Infinity }, (error, stdout) =>
      resolve(error ? undefined : stdout.split("\0").filter((path) => MARKDOWN_EXTENSION.test(path))),
    );
  });
}
