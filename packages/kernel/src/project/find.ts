import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { nearest } from "@lanebook/document";
import type { Refusal } from "../runs/requests.ts";
import { refusal } from "./refusal.ts";
import { findProject, SHARED_PIPELINES, statOf } from "./root.ts";

export const MARKDOWN_EXTENSION = /\.(md|markdown)$/i;

/**
 * Finds a pipeline by its path from the folder `from`, or by its name among the project's shared ones. The path is
 * absolute, with links resolved.
 */
export function findPipeline(given: string, from: string, project?: string): { path: string } | Refusal {
  const direct = resolve(from, given);
  const real = (path: string) => ({ path: realpathSync.native(path) });
  const isPath = /^\.{0,2}\//.test(given) || MARKDOWN_EXTENSION.test(given);
  if (isPath && statOf(direct)?.isFile()) return real(direct);

  // A name comes before a file of that name, since `deploy` is as likely to be a script as a document.
  const shared = join(project ?? findProject(from), SHARED_PIPELINES);
  const byName = /^\.{0,2}\//.test(given) ? [] : [join(shared, MARKDOWN_EXTENSION.test(given) ? given : `${given}.md`)];
  const found = [...byName, `${direct}.md`, direct].find((path) => statOf(path)?.isFile());
  if (found) return real(found);

  if (statOf(direct)?.isDirectory()) {
    return refusal("missing-pipeline", `${given} is a folder, not a pipeline`, "Name a markdown file in it.");
  }
  const stem = (name: string): string => name.replace(MARKDOWN_EXTENSION, "");
  const spellings = new Map([
    ...markdownIn(dirname(direct)).map((name) => [stem(name), join(dirname(given), name)] as const),
    ...markdownIn(shared).map((name) => [stem(name), stem(name)] as const),
  ]);
  const meant = nearest(stem(basename(given)), spellings.keys());
  return refusal(
    "missing-pipeline",
    isPath ? `there is no file ${given}` : `there is no file ${given}, and no pipeline of that name in ${shared}`,
    meant ? `Did you mean ${spellings.get(meant)}?` : "See the project's pipelines with `lanebook list`.",
  );
}

function markdownIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => MARKDOWN_EXTENSION.test(name));
  } catch {
    return [];
  }
}
