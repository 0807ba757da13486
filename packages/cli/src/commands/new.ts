import { basename, join } from "node:path";
import { parsePipeline } from "@lanebook/document";
import { formatCost, formatCount } from "@lanebook/engine";
import { checkPipeline, findProject, openStore, type Refusal, SHARED_PIPELINES } from "@lanebook/kernel";
import {
  createPipeline,
  type Draft,
  DRAFT_BUDGET_USD,
  draftPipeline,
  findTemplate,
  placeForPipeline,
  renamedFor,
} from "@lanebook/kernel/library";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { inert, inertLine } from "../output/inert.ts";
import { commandLine, shownPath } from "../output/paths.ts";
import { describeProblems, reportProblem } from "../output/problems.ts";
import { print, printError, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";
import { describeSynced } from "../output/synced.ts";
import { onStopSignal } from "../running/signals.ts";

interface NewOptions {
  template?: string;
  describe?: string;
  budget?: number;
  json?: boolean;
}

const BLANK = `---
description: What this pipeline is for
---

# A new pipeline

Prose is for people. The cells run, from top to bottom.

:::shell[Say hello]{#hello}

\`\`\`bash
echo "Hello from $PWD"
\`\`\`

:::
`;

export async function newPipeline(name: string | undefined, options: NewOptions): Promise<Ending> {
  const project = findProject(".");
  if (options.describe !== undefined) return fromDescription(project, name, options.describe, options);
  if (options.budget !== undefined) return refuse("usage", "--budget is for --describe", "Leave it out.");
  const template = options.template === undefined ? undefined : findTemplate(project, options.template);
  if (isRefusal(template)) return template;
  const chosen = name ?? template?.name;
  if (chosen === undefined) {
    const fix = "Give a name, --template with one from `lanebook templates`, or --describe.";
    return refuse("usage", "nothing says which pipeline to create", fix);
  }
  return create(project, chosen, template?.pipeline.source ?? BLANK, options);
}

async function fromDescription(
  project: string,
  name: string | undefined,
  request: string,
  options: NewOptions,
): Promise<Ending> {
  const place = name === undefined ? undefined : placeForPipeline(project, name, process.cwd());
  if (isRefusal(place)) return place;
  const { budget = DRAFT_BUDGET_USD } = options;
  printError(`Claude is drafting it, with a budget of ${formatCost(budget)}…`);
  const stop = new AbortController();
  const signals = onStopSignal(() => stop.abort());
  const draft = await draftPipeline(openStore(), {
    project,
    request,
    budget,
    origin: "cli",
    signal: stop.signal,
    onRepair: (mistakes) => printError(`Repairing ${formatCount(mistakes, "mistake")}…`),
  }).finally(() => signals.close());
  if (!("source" in draft)) return stop.signal.aborted ? (printError("Cancelled."), EXIT.cancelled) : draft;

  // Before the write, which may fail, since the draft has been paid for.
  if (!options.json) print(inert(draft.source));
  if (draft.stopped) printError(`The repairs ended early: ${inertLine(draft.stopped)}.`);
  printError(
    `The draft cost ${formatCost(draft.costUsd, draft.costIncomplete)}. Nothing in it has run: read it first.`,
  );
  return create(project, name ?? draft.name, draft.source, options, draft);
}

async function create(
  project: string,
  name: string,
  source: string,
  { json }: NewOptions,
  draft?: Draft,
): Promise<number | Refusal> {
  const place = placeForPipeline(project, name, process.cwd());
  if (isRefusal(place)) return place;
  const created = createPipeline(project, place.path, renamedFor(place.path, source));
  if (isRefusal(created)) return created;
  const path = join(project, place.path);
  const problems = await checkPipeline(path);
  const isSound = problems.every(({ severity }) => severity !== "error");

  if (json) {
    const { costUsd, runs } = draft ?? {};
    printJson({ path, agent: created.agent, problems: problems.map(reportProblem), costUsd, runs });
  } else {
    // Under --describe, stdout holds the draft alone.
    const say = draft ? printError : print;
    say(`Created ${shownPath(path)}`);
    if (created.agent && isSound) say(describeSynced(project, created.agent));
    if (problems.length > 0) printError(describeProblems(problems, styleFor(process.stderr)));
    if (isSound) say(`Run it with: ${runCommand(project, path, source)}`);
  }
  return isSound ? EXIT.succeeded : EXIT.failed;
}

function runCommand(project: string, path: string, source: string): string {
  const name = basename(path, ".md");
  const inputs = [...parsePipeline(source).frontmatter.inputs].flatMap(([input, declared]) =>
    declared.default === undefined ? ["--input", `${input}=VALUE`] : [],
  );
  return commandLine("run", path === join(project, SHARED_PIPELINES, `${name}.md`) ? name : shownPath(path), ...inputs);
}
