import { basename, join } from "node:path";
import { nearest, parsePipeline, type Pipeline } from "@lanebook/document";
import { globSync } from "tinyglobby";
import codeReview from "../../../../examples/code-review.md?raw";
import drafts from "../../../../examples/drafts.md?raw";
import fixUntilGreen from "../../../../examples/fix-until-green.md?raw";
import incidentTriage from "../../../../examples/incident-triage.md?raw";
import migrateFiles from "../../../../examples/migrate-files.md?raw";
import release from "../../../../examples/release.md?raw";
import research from "../../../../examples/research.md?raw";
import ticketToPr from "../../../../examples/ticket-to-pr.md?raw";
import { meansCells } from "../project/list.ts";
import { readDocument } from "../project/read.ts";
import { refusal } from "../project/refusal.ts";
import { SHARED_PIPELINES } from "../project/root.ts";
import type { Refusal } from "../runs/requests.ts";

export const PROJECT_TEMPLATES = `${SHARED_PIPELINES}/templates`;

const BUILT_IN = {
  research,
  drafts,
  "code-review": codeReview,
  "ticket-to-pr": ticketToPr,
  "fix-until-green": fixUntilGreen,
  "migrate-files": migrateFiles,
  release,
  "incident-triage": incidentTriage,
};

export interface Template {
  name: string;
  pipeline: Pipeline;
  /** Relative to the project. A built-in template has none. */
  path?: string;
}

/** The project's own come first, and replace a built-in one of the same name. */
export function listTemplates(project: string): Template[] {
  const own = globSync(`${PROJECT_TEMPLATES}/*.md`, { cwd: project })
    .sort()
    .flatMap((path) => {
      const read = readDocument(join(project, path));
      const pipeline = "source" in read ? parsePipeline(read.source) : undefined;
      return pipeline && meansCells(pipeline) ? { name: basename(path, ".md"), pipeline, path } : [];
    });
  const builtIn = Object.entries(BUILT_IN)
    .filter(([name]) => !own.some((template) => template.name === name))
    .map(([name, source]) => ({ name, pipeline: parsePipeline(source) }));
  return [...own, ...builtIn];
}

export function findTemplate(project: string, name: string): Template | Refusal {
  const templates = listTemplates(project);
  const found = templates.find((template) => template.name === name.replace(/\.md$/, ""));
  if (found) return found;
  const own = readDocument(join(project, PROJECT_TEMPLATES, `${basename(name, ".md")}.md`));
  if ("problems" in own && own.problems[0]?.code !== "missing-pipeline") return own;
  const names = templates.map((template) => template.name);
  const meant = nearest(name, names) ?? names.find((other) => other.includes(name));
  const fix = meant ? `Did you mean ${meant}?` : `Choose one of ${names.join(", ")}.`;
  return refusal("unknown-template", `there is no template named "${name}"`, fix);
}
