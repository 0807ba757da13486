import {
  isWork,
  addressOf,
  type AskedQuestion,
  formatDuration,
  type InstanceState,
  orderedInstances,
  runDurationMs,
  type RunState,
} from "@lanebook/engine";
import { inert, inertLine } from "../output/inert.ts";
import { commandLine } from "../output/paths.ts";
import { STATUS_LOOKS, type Style } from "../output/style.ts";
import { costPhrase, isLeftOut } from "../watching/remarks.ts";
import { withReason } from "../watching/view.ts";

const MOST_LISTED = 10;

export function standInMark({ settings }: RunState): string {
  const marks = [settings.stubs && "with stubs", settings.replay && `replaying ${settings.replay}`];
  return marks.filter(Boolean).join(", ");
}

/** `✗ Run k3x failed  3 succeeded, 1 failed · 4.2s · $0.12` */
export function verdict(run: RunState, style: Style): string {
  const counts = new Map<string, number>();
  const atFault = new Set(run.status === "succeeded" ? [] : faults(run));
  for (const instance of run.instances.values()) {
    if (!instance.listed || instance.replacedBy || !(isWork(instance) || atFault.has(instance))) continue;
    const excused = instance.status === "failed" && !atFault.has(instance);
    const fate = isLeftOut(instance) ? "left out" : excused ? "allowed to fail" : instance.status;
    counts.set(fate, (counts.get(fate) ?? 0) + 1);
  }
  const tally = [...counts].map(([status, count]) => `${count} ${status}`).join(", ");
  const elapsed = runDurationMs(run, run.status === "running" ? Date.now() : undefined);
  const figures = [tally, formatDuration(elapsed), costPhrase(run), standInMark(run)].filter(Boolean).join(" · ");
  const { icon, colour } = STATUS_LOOKS[run.status];
  const verb = { running: "is ", waiting: "is ", "over-budget": "went ", cancelled: "was ", interrupted: "was " };
  const words = `${verb[run.status as keyof typeof verb] ?? ""}${run.status.replace("-", " ")}`;
  return `${style[colour](`${style.coloured ? `${icon} ` : ""}Run ${run.id} ${words}`)}  ${style.dim(figures)}`;
}

function some<T>(all: T[], describe: (one: T) => string[]): string[] {
  const more = all.length > MOST_LISTED ? [`  … and ${all.length - MOST_LISTED} more`] : [];
  return [...all.slice(0, MOST_LISTED).flatMap(describe), ...more];
}

/** The failures that count, each at the innermost cell that has it. */
function faults(run: RunState): InstanceState[] {
  const failed = orderedInstances(run).filter(({ status }) => status === "failed" || status === "interrupted");
  const parents = new Set(failed.filter(({ result }) => !result?.allowed).map(({ parent }) => parent));
  const isExcused = (instance?: InstanceState): boolean =>
    instance !== undefined &&
    (instance.status === "succeeded" ||
      Boolean(instance.result?.allowed ?? instance.replacedBy) ||
      (instance.parent !== undefined && isExcused(run.instances.get(instance.parent))));
  return failed.filter((instance) => !parents.has(instance.key) && !isExcused(instance));
}

/** The shortest name that `approve` will take for it. */
function nameOf(run: RunState, { key }: AskedQuestion): string {
  const instance = run.instances.get(key);
  return instance && instance.item === undefined ? addressOf(instance) : key;
}

function waysToAnswer(run: RunState, asked: AskedQuestion, style: Style): string[] {
  const { question, key } = asked;
  if (question.kind === "questions") return [`  ${inertLine(key)}: Claude has a question, where the run was started`];
  const name = nameOf(run, asked);
  const approval = question.kind === "approval" ? question : undefined;
  const text = inert(question.kind === "approval" ? question.text : question.summary).trim();
  const approvals = approval?.choices?.map((choice) => ["--choice", choice]) ?? [[]];
  const commands = [
    ...approvals.map((flags) => commandLine("approve", run.id, name, ...flags)),
    ...(approval?.canRevise ? [commandLine("reject", run.id, name, "--revise", "--note", "what to change")] : []),
    commandLine("reject", run.id, name),
  ];
  return [
    "",
    `${style.bold(inertLine(key))} asks: ${inertLine(run.instances.get(key)?.title ?? "")}`.trimEnd(),
    ...(text ? [text.replace(/^/gm, "  | ")] : []),
    ...(approval?.diff ? [inert(approval.diff).trimEnd().replace(/^/gm, "  | ")] : []),
    "Answer with one of:",
    ...commands.map((command) => `  ${style.cyan(command)}`),
  ];
}

/** What went wrong or waits, and the exact commands that come next. */
export function nextSteps(run: RunState, style: Style): string[] {
  if (run.status === "succeeded") return [];
  const failed = faults(run);
  const held = orderedInstances(run).filter((cell) => cell.status === "waiting" && isWork(cell) && cell.reason);
  const explain = ({ key, status, reason }: InstanceState): string[] => [
    `  ${style.bold(inertLine(key))} ${inertLine(withReason(status, reason?.message))}`,
  ];
  const lines = some([...failed, ...held], explain);
  if (run.reason && (lines.length === 0 || run.status === "over-budget") && run.questions.size === 0) {
    if (run.status !== "cancelled") lines.unshift(`  ${inertLine(run.reason.message)}`);
  }
  if (run.questions.size > 0) {
    return [...lines, ...some([...run.questions.values()], (asked) => waysToAnswer(run, asked, style))];
  }
  const step = (label: string, ...words: string[]): number =>
    lines.push(`${label.padEnd(10)} ${style.cyan(commandLine(...words))}`);
  const logged = failed.find((cell) => isWork(cell) && cell.kind !== "approval" && cell.attempts.length > 0);
  if (logged) step("Its log:", "logs", run.id, logged.key);
  if (run.status === "running") step("Stop it:", "cancel", run.id);
  else if (run.status !== "over-budget") step("Carry on:", "resume", run.id);
  else step("Carry on:", "resume", run.id, "--budget", (Math.max(run.costUsd, 0.01) * 2).toFixed(2));
  return lines;
}
