import { relative } from "node:path";
import { parsePipeline } from "@lanebook/document";
import { describeRequest, formatCost, formatCount, formatDuration, oneLine, reportRun } from "@lanebook/engine";
import type { Answer, Question, RunReport, RunState } from "@lanebook/engine";
import { buildWorkflowGraph } from "@lanebook/lanes";
import { excerptOfText } from "./excerpts.ts";
import type { Part, Phrase } from "./parts.ts";
import { redactorFor } from "./redaction.ts";
import { MOST_TEXT_BYTES, stepParts, type Subject, textPart } from "./steps.ts";
import { readSubagentUsage } from "./subagents.ts";

const MOST_SOURCE_BYTES = 256 * 1024;
const MOST_APPROVALS = 200;
const VALUE_LENGTH = 500;
const DECISIONS = { approve: "approved", reject: "rejected", revise: "sent back" };

/** In UTC, as whoever reads the report may be anywhere. */
const timeOf = (at: number): string => `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC`;

const section = (text: string, parts: Part[]): Part[] =>
  parts.length > 0 ? [{ type: "heading", depth: 2, text }, ...parts] : [];

const table = (header: string[], rows: Phrase[][]): Part[] =>
  rows.length > 0 ? [{ type: "table", header, rows }] : [];

/** All that a report says, in order. The first part is its title. */
export function reportParts(home: string, run: RunState, environment: NodeJS.ProcessEnv): Part[] {
  const pipelines = new Map(Object.entries(run.sources).map(([path, source]) => [path, parsePipeline(source)]));
  const redact = redactorFor(run, [...pipelines.values()], environment);
  const subject = { home, run, pipeline: pipelines.get(run.path), redact };
  const report = reportRun(run, (file) => file);
  const values = Object.entries({ ...run.settings.inputs, ...run.settings.variables });
  const sources = Object.entries(run.sources).flatMap(([path, source]) =>
    textPart(redact(relative(run.project, path)), excerptOfText(source, MOST_SOURCE_BYTES, redact), true),
  );
  return [
    ...overview(subject, report),
    ...table(
      ["Input", "Value"],
      values.map(([name, value]) => [name, oneLine(redact(value), VALUE_LENGTH)]),
    ),
    ...section("Swimlanes", swimlanes(subject)),
    ...section("Approvals", approvals(subject)),
    ...section("Cost", cost(subject, report)),
    ...stepParts(subject, report.cells),
    ...section("Source", sources),
  ];
}

function overview({ run, redact }: Subject, report: RunReport): Part[] {
  const { origin, selection } = run.settings;
  const figures = [
    report.reason,
    formatDuration(report.durationMs),
    report.costUsd === null ? "cost unknown" : formatCost(report.costUsd, report.costIncomplete),
    report.standIn && (report.standIn === "stub" ? "with stubs" : "with replayed answers"),
    ...describeRequest({ selection, inputs: {} }),
  ];
  const facts = [
    relative(run.project, run.path),
    `started ${timeOf(run.sittings[0]?.startedAt ?? run.updatedAt)} (${origin})`,
    run.sittings.length > 1 && `resumed ${formatCount(run.sittings.length - 1, "time")}`,
    `${run.status === "running" || run.status === "waiting" ? "as of" : "ended"} ${timeOf(run.updatedAt)}`,
  ];
  const said = (texts: (string | false | undefined)[]): string[] => texts.flatMap((text) => (text ? redact(text) : []));
  return [
    { type: "heading", depth: 1, text: `${redact(run.name)}: run ${run.id}` },
    { type: "line", phrases: [{ status: run.status }, ...said(figures)] },
    { type: "line", phrases: said(facts) },
    ...(report.notices ?? []).map((notice): Part => ({ type: "line", phrases: said([`Note: ${notice}`]) })),
  ];
}

function swimlanes({ run, redact }: Subject): Part[] {
  // A drawing names an item by a part of it, which may leave out what marks a credential as one.
  const instances = new Map(run.instances);
  for (const [key, instance] of instances) {
    const item = instance.kind === "item" ? (JSON.stringify(instance.item) ?? "") : "";
    if (redact(item) !== item) instances.set(key, { ...instance, item: undefined });
  }
  const graph = buildWorkflowGraph({
    run: { ...run, instances },
    compact: true,
    subagentUsage: readSubagentUsage(run),
  });
  // Masked before they are drawn, since a drawing cuts its labels short.
  const lanes = graph.lanes.map((lane) => ({ ...lane, title: redact(lane.title) }));
  const nodes = graph.nodes.map((node) => ({
    ...node,
    title: redact(node.title),
    detail: node.detail && redact(node.detail),
  }));
  return nodes.length > 0 ? [{ type: "swimlanes", graph: { ...graph, lanes, nodes } }] : [];
}

function askedIn(question: Question): string {
  if (question.kind === "approval") return question.text;
  if (question.kind === "permission") return `Claude asks to use ${question.tool}: ${question.summary}`;
  return question.questions.map((each) => each.question).join("\n");
}

function describeAnswer({ decision, by, at, inAdvance, choice, replies = {} }: Answer): string[] {
  return [
    `${DECISIONS[decision]}${inAdvance ? " in advance" : ""} by ${by}`,
    timeOf(at),
    ...[choice ?? [], Object.values(replies)].flat().map((chosen) => `chose ${chosen}`),
  ];
}

/** Every decision that a person made or still owes, also on versions that were sent back, and what they were shown. */
function approvals({ run, redact }: Subject): Part[] {
  const all = [...run.instances.values()].flatMap(({ key, questions, result }) => {
    const asked = questions.filter(({ id, answer }) => answer || run.questions.has(id) || id === questions.at(-1)?.id);
    const records: { key: string; question?: Question; answer?: Answer }[] = asked;
    // One that was given in advance was never asked.
    const isUnasked = result?.answer && !asked.some(({ answer }) => answer?.at === result.answer?.at);
    return isUnasked ? [...records.filter(({ answer }) => answer), { key, answer: result.answer }] : records;
  });
  const limit = Math.min(MOST_TEXT_BYTES, Math.floor((16 * MOST_TEXT_BYTES) / Math.min(all.length, MOST_APPROVALS)));
  const shown = (label: string, text = "", folded?: boolean): Part[] =>
    textPart(label, excerptOfText(text, limit, redact), folded);
  const parts = all
    .slice(0, MOST_APPROVALS)
    .flatMap(({ key, question, answer }): Part[] => [
      { type: "heading", depth: 3, text: redact(run.instances.get(key)?.title ?? key) },
      { type: "line", phrases: answer ? describeAnswer(answer).map(redact) : ["not answered"] },
      ...shown("Asked", question && askedIn(question)),
      ...shown("Changes shown", question?.kind === "approval" ? question.diff : undefined, true),
      ...shown("Note", answer?.note),
    ]);
  if (all.length <= MOST_APPROVALS) return parts;
  return [
    ...parts,
    { type: "line", phrases: [`Left out: ${formatCount(all.length - MOST_APPROVALS, "more answer")}.`] },
  ];
}

function cost({ run, redact }: Subject, report: RunReport): Part[] {
  const models = new Map<string, { usd: number; incomplete: boolean; input: number; output: number }>();
  let savedUsd = 0;
  for (const { attempts, result, borrowed } of run.instances.values()) {
    if (!borrowed) savedUsd += result?.cached?.savedUsd ?? 0;
    for (const { usage, status } of attempts) {
      for (const [model, used] of Object.entries(usage?.models ?? {})) {
        const { usd = 0, incomplete = false, input = 0, output = 0 } = models.get(model) ?? {};
        models.set(model, {
          usd: usd + (used.costUsd ?? 0),
          incomplete:
            incomplete || used.costUsd === undefined || status === "interrupted" || usage?.incomplete === true,
          input: input + used.inputTokens + used.cacheReadTokens + used.cacheWriteTokens,
          output: output + used.outputTokens,
        });
      }
    }
  }
  if (models.size === 0 && report.costUsd === 0 && savedUsd === 0) return [];
  const total = `Total: ${formatCost(report.costUsd, report.costIncomplete)}`;
  return [
    { type: "line", phrases: savedUsd > 0 ? [total, `the cache saved ${formatCost(savedUsd)}`] : [total] },
    ...table(
      ["Model", "Cost", "Input", "Output"],
      [...models].map(([model, { usd, incomplete, input, output }]) => [
        redact(model),
        formatCost(usd, incomplete),
        formatCount(input, "token"),
        formatCount(output, "token"),
      ]),
    ),
  ];
}
