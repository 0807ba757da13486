import {
  isWork,
  attemptCount,
  formatCount,
  formatDuration,
  type InstanceState,
  type Key,
  runDurationMs,
  type RunState,
} from "@lanebook/engine";
import { truncateStart } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import type { Style } from "../output/style.ts";
import { costPhrase } from "./remarks.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MOST_LINES = 12;

export interface Frame {
  now: number;
  columns: number;
  rows: number;
  style: Style;
  /** The unfinished line that a cell is writing. */
  lastWords(key: Key): string;
}

interface Scopes {
  seen: number;
  ended: number;
  failed: number;
}

const isActive = ({ status }: InstanceState): boolean => status === "running" || status === "waiting";
const hasEnded = (instance: InstanceState): boolean => instance.status !== "pending" && !isActive(instance);

/** A line for each cell at work, as many as fit, then the totals. */
export function progressLines(run: RunState, frame: Frame): string[] {
  const active: InstanceState[] = [];
  const scopes = new Map<Key | undefined, Scopes>();
  const cells: Scopes = { seen: 0, ended: 0, failed: 0 };
  for (const instance of run.instances.values()) {
    if (!instance.listed) continue;
    const { kind, parent } = instance;
    if (kind === "item" || kind === "round") scopes.set(parent, count(instance, scopes.get(parent)));
    else if (isWork(instance)) count(instance, cells);
    if (isActive(instance) && (isWork(instance) || kind === "each" || kind === "loop")) active.push(instance);
  }

  const room = Math.max(1, Math.min(MOST_LINES, Math.floor(frame.rows / 2)));
  const shown = active.length > room ? active.slice(0, room - 1) : active;
  const lines = shown.map((instance) => cellLine(instance, scopes.get(instance.key), frame));
  if (shown.length < active.length) lines.push(frame.style.dim(`  … and ${active.length - shown.length} more`));
  // The cells of later items and rounds are not in the run yet.
  const mayGrow = active.some((instance) => !isWork(instance));
  const totals = [
    run.stopping && "stopping",
    mayGrow ? `${formatCount(cells.ended, "cell")} done` : `${cells.ended} of ${formatCount(cells.seen, "cell")}`,
    cells.failed > 0 && `${cells.failed} failed`,
    clock(runDurationMs(run, frame.now)),
    costPhrase(run),
  ];
  return [...lines, frame.style.dim(`  ${totals.filter(Boolean).join(" · ")}`)];
}

function count(instance: InstanceState, counts: Scopes = { seen: 0, ended: 0, failed: 0 }): Scopes {
  counts.seen++;
  if (hasEnded(instance)) counts.ended++;
  if (instance.status === "failed" && !instance.result?.allowed) counts.failed++;
  return counts;
}

/** Whole seconds, which do not flicker. */
function clock(ms: number): string {
  return ms < 10_000 ? `${Math.max(0, Math.floor(ms / 1000))}s` : formatDuration(ms - (ms % 1000));
}

function cellLine(instance: InstanceState, scopes: Scopes | undefined, frame: Frame): string {
  const { style, now } = frame;
  const { key, title, status, reason, attempts, items } = instance;
  const icon = status === "waiting" ? style.magenta("?") : style.blue(SPINNER[Math.floor(now / 100) % 10] ?? "");
  const figures = [
    clock(now - (attempts.at(-1)?.startedAt ?? now)),
    costPhrase(instance),
    items && `${scopes?.ended ?? 0} of ${formatCount(items.taken, "item")}`,
    items && scopes?.failed && `${scopes.failed} failed`,
    instance.kind === "loop" && scopes && `round ${scopes.seen}`,
    isWork(instance) && attemptCount(instance) > 1 && `attempt ${attemptCount(instance)}`,
  ];
  const words = reason?.message ?? (frame.lastWords(key) || title || "");
  const name = truncateStart(inertLine(key), Math.max(8, Math.floor(frame.columns * 0.6)));
  return `${icon} ${style.bold(name)} ${style.dim(figures.filter(Boolean).join(" · "))}  ${inertLine(words)}`.trimEnd();
}
