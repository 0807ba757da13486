import { join } from "node:path";
import { applyPatches, parsePipeline, positionAt, setFrontmatter, slug, toLf } from "@lanebook/document";
import { formatCost, type RunSettings, type RunState } from "@lanebook/engine";
import manual from "../../../../docs/format.md?raw";
import { checkPipeline, hasErrors } from "../checks/pipelines.ts";
import { readOutput } from "../logs/outputs.ts";
import { refusal } from "../project/refusal.ts";
import { SHARED_PIPELINES } from "../project/root.ts";
import type { Problem, Refusal } from "../runs/requests.ts";
import { prepareRun } from "../runs/start.ts";
import type { Store } from "../store/store.ts";
import { freeName, scratchCopy } from "./copies.ts";
// Not named .md, so that it is not listed among the pipelines of Lanebook's own repository.
import drafter from "./drafter.txt?raw";

export const DRAFT_BUDGET_USD = 1;

/** The first draft, and two repairs. */
const MOST_ROUNDS = 3;

export interface DraftRequest {
  project: string;
  request: string;
  /** For all rounds together. */
  budget?: number;
  origin: RunSettings["origin"];
  signal: AbortSignal;
  /** Told before each repair. */
  onRepair?(mistakes: number): void;
}

export interface Draft {
  /** One that no shared pipeline has. */
  name: string;
  source: string;
  /** What `check` says of `source`. */
  problems: Problem[];
  /** Why the repairs ended early. */
  stopped?: string;
  costUsd: number;
  costIncomplete: boolean;
  /** One for each round. */
  runs: string[];
}

/**
 * Has Claude Code write a pipeline and put right what `check` finds. Each round is a run like any other, so it is in
 * the history and the costs. The draft itself is neither saved nor run.
 */
export async function draftPipeline(store: Store, asked: DraftRequest): Promise<Draft | Refusal> {
  const { project, request, budget = DRAFT_BUDGET_USD, origin, signal } = asked;
  if (request.trim() === "") return refusal("usage", "the description is empty", "Say what the pipeline is to do.");
  const withManual = applyPatches(drafter, setFrontmatter(parsePipeline(drafter), ["variables", "MANUAL"], manual));
  const copy = scratchCopy(project, "describe-it", withManual);
  if ("problems" in copy) return copy;

  const spent = { costUsd: 0, costIncomplete: false, runs: [] as string[] };
  let last: Pick<Draft, "name" | "source" | "problems"> | undefined;
  const stop = (why: string): Draft | Refusal => {
    if (last) return { ...last, ...spent, stopped: why };
    const cost = spent.costUsd > 0 ? ` It cost ${formatCost(spent.costUsd, spent.costIncomplete)}.` : "";
    return refusal("no-draft", `there is no draft: ${why}`, `No pipeline was created.${cost}`);
  };
  for (let round = 1; ; round++) {
    const inputs = { request, repair: last ? repairRequest(last) : "" };
    const settings = { inputs, variables: {}, selection: {}, budget: budget - spent.costUsd, origin };
    const run = await runToEnd(store, join(project, copy.path), settings, signal);
    if ("problems" in run) return last ? stop(run.problems[0]?.message ?? "") : run;
    spent.costUsd += run.costUsd;
    spent.costIncomplete ||= run.costIncomplete ?? false;
    spent.runs.push(run.id);

    const { result, reason = run.reason } = run.instances.get("draft") ?? {};
    if (result?.status !== "succeeded" || !result.output) return stop(reason?.message ?? `the run is ${run.status}`);
    const source = documentIn(readOutput(store.home, result.output));
    const name = freeName(project, slug(parsePipeline(source).frontmatter.name ?? "").slice(0, 60) || "draft");
    last = { name, source, problems: await checkPipeline(join(project, SHARED_PIPELINES, `${name}.md`), source) };

    if (!hasErrors(last.problems) || round === MOST_ROUNDS) return { ...last, ...spent };
    if (spent.costUsd >= budget) return stop(`the budget of ${formatCost(budget)} is spent`);
    if (spent.costIncomplete) return stop("what it has cost is not known, so the budget cannot be kept");
    asked.onRepair?.(last.problems.filter(({ severity }) => severity === "error").length);
  }
}

async function runToEnd(
  store: Store,
  path: string,
  settings: RunSettings,
  signal: AbortSignal,
): Promise<RunState | Refusal> {
  const prepared = await prepareRun(store, { path, settings });
  if ("problems" in prepared) return prepared;
  if (signal.aborted) return refusal("cancelled", "it was cancelled", "No pipeline was created.");
  const live = prepared.start({ canAsk: false });
  if ("problems" in live) return live;
  const cancel = (): void => live.cancel();
  signal.addEventListener("abort", cancel);
  return live.done.finally(() => signal.removeEventListener("abort", cancel));
}

/** Models like to add a word before the file, or a fence around it. */
function documentIn(answer: string): string {
  const text = toLf(/<pipeline>(.*)<\/pipeline>/s.exec(answer)?.[1] ?? answer).trim();
  return `${/^(`{3,})(?:markdown|md)?\n(.*)\n\1$/s.exec(text)?.[2] ?? text}\n`;
}

function repairRequest({ source, problems }: Pick<Draft, "source" | "problems">): string {
  // A program that this machine lacks is no fault of the draft's.
  const mistakes = problems
    .filter(({ code }) => code !== "missing-program")
    .map(
      ({ at, message, fix }) =>
        `- ${at ? `Line ${positionAt(at.source, at.span.start).line}: ` : ""}${message}. ${fix}`,
    );
  const ask = "Your last draft has these mistakes. Put them right, and change nothing else.";
  return [ask, ...mistakes, `<pipeline>\n${source}</pipeline>`].join("\n");
}
