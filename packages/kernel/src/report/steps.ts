import { resolve } from "node:path";
import { bodyOf, isKind, KINDS, type Pipeline } from "@lanebook/document";
import { costIfAny, formatCount, shownResult, timeIfAny } from "@lanebook/engine";
import type { CellReport, InstanceState, RunState } from "@lanebook/engine";
import { logPath } from "../logs/files.ts";
import { type Excerpt, excerptOfFile, excerptOfText } from "./excerpts.ts";
import type { Part } from "./parts.ts";
import type { Redact } from "./redaction.ts";

const MOST_STEPS = 1000;
export const MOST_TEXT_BYTES = 64 * 1024;
/** Shared among the steps that went well, and as much again among the others. */
const ALL_TEXT_BYTES = 2 * 1024 * 1024;

export interface Subject {
  home: string;
  run: RunState;
  pipeline?: Pipeline;
  redact: Redact;
}

const needsALook = ({ status }: CellReport): boolean =>
  ["failed", "interrupted", "cancelled", "waiting", "running"].includes(status);

/** A table of the cells, then what each was told and what it gave. */
export function stepParts(subject: Subject, all: CellReport[]): Part[] {
  const { run, redact } = subject;
  const pressing = all.filter(needsALook);
  const kept = new Set([...pressing, ...all.filter((cell) => !needsALook(cell))].slice(0, MOST_STEPS));
  const shareOf = (cell: CellReport): number => {
    const peers = needsALook(cell) ? pressing.length : kept.size - pressing.length;
    return Math.min(MOST_TEXT_BYTES, Math.floor(ALL_TEXT_BYTES / Math.min(peers, MOST_STEPS)));
  };
  const steps = all.flatMap((cell, index) => {
    const instance = run.instances.get(cell.key);
    if (!instance || !kept.has(cell)) return [];
    const name = redact(instance.title ? `${instance.title} (${cell.key})` : cell.key);
    return { cell, name, anchor: `step-${index + 1}`, details: detailsOf(subject, cell, instance, shareOf(cell)) };
  });

  const rows = steps.map(({ cell, name, anchor, details }) => [
    details.length > 0 ? { text: name, to: anchor } : name,
    isKind(cell.kind) ? KINDS[cell.kind].label : cell.kind,
    { status: cell.status },
    timeIfAny(cell),
    costIfAny(cell),
    redact(remarksOn(cell).join("; ")),
  ]);
  const parts: Part[] = [
    { type: "heading", depth: 2, text: "Steps" },
    { type: "table", header: ["Step", "Kind", "Status", "Time", "Cost", "Remarks"], rows },
  ];
  if (kept.size < all.length) {
    const left = formatCount(all.length - kept.size, "more step");
    parts.push({ type: "line", phrases: [`Left out: ${left}. Those that did not succeed were taken first.`] });
  }
  const outputs = steps.flatMap(({ cell, name, anchor, details }): Part[] => {
    if (details.length === 0) return [];
    const figures = [timeIfAny(cell), costIfAny(cell), ...remarksOn(cell)].filter(Boolean).map(redact);
    return [
      { type: "heading", depth: 3, text: name, anchor },
      { type: "line", phrases: [{ status: cell.status }, ...figures] },
      ...details,
    ];
  });
  return outputs.length > 0 ? [...parts, { type: "heading", depth: 2, text: "Outputs" }, ...outputs] : parts;
}

function remarksOn({ reason, cached, standIn, attempts, rounds, exports, warnings = [] }: CellReport): string[] {
  return [
    reason,
    cached && "cached",
    standIn && (standIn === "stub" ? "stubbed" : "replayed"),
    attempts > 1 && formatCount(attempts, "attempt"),
    rounds && formatCount(rounds, "version"),
    exports?.length && `exports ${exports.join(", ")}`,
    ...warnings,
  ].flatMap((remark) => remark || []);
}

function detailsOf(subject: Subject, cell: CellReport, instance: InstanceState, limit: number): Part[] {
  const { home, pipeline, redact } = subject;
  const result = shownResult(instance);
  // An attempt from before a resume says nothing of a cell that has not been reached again.
  const attempt = ["pending", "skipped", "blocked"].includes(cell.status) ? undefined : instance.attempts.at(-1);
  if (!["shell", "ai", "git"].includes(cell.kind) || (!attempt && !result)) return [];

  const ofText = (text = ""): Excerpt => excerptOfText(text, limit, redact);
  const written = instance.within ? undefined : pipeline?.byId.get(instance.id);
  const stamp = result?.log ?? attempt?.stamp;
  const log = cell.kind === "ai" || !stamp ? undefined : excerptOfFile(logPath(home, stamp), limit, redact);
  const { text, file } = result?.output ?? {};
  const output = log?.text ? log : file ? excerptOfFile(resolve(home, file), limit, redact) : ofText(text);
  const changes = attempt?.activity.findLast((event) => event.type === "files-changed");
  return [
    textPart(cell.kind === "ai" ? "Prompt" : "Body", ofText(pipeline && written && bodyOf(pipeline, written)), true),
    textPart(cell.kind === "ai" ? "Answer" : "Output", output),
    textPart("Note", ofText(cell.note)),
    textPart("Changes", ofText(changes?.diff), true),
  ].flat();
}

export function textPart(label: string, { text, cut }: Excerpt, folded?: boolean): Part[] {
  return text ? [{ type: "text", label: cut ? `${label}, ${cut}` : label, text, folded }] : [];
}
