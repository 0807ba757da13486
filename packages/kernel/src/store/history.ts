import { isWork, runDurationMs } from "@lanebook/engine";
import type { CellStatus, Result, RunHeader, RunSettings, RunState, RunStatus } from "@lanebook/engine";
import type { Database } from "./database.ts";

export interface RunSummary extends RunHeader, Pick<RunSettings, "origin" | "selection"> {
  status: RunStatus;
  reason?: string;
  seq: number;
  startedAt: number;
  /** The time of its last event. */
  updatedAt: number;
  /** Time at work, up to its last event. */
  durationMs: number;
  costUsd: number;
  costIncomplete?: boolean;
  standIn?: Result["standIn"];
  /** Long values are shortened. The run's first event has them whole. */
  inputs: Record<string, string>;
  /** How many of its working cells have each status. Empty while it runs. */
  cells: Partial<Record<CellStatus, number>>;
}

export interface RunFilter {
  project?: string;
  /** The pipeline's absolute path. */
  path?: string;
  status?: RunStatus;
  origin?: RunSettings["origin"];
  /** The start of an id, or a part of an input's value as its summary has it. The case of ASCII letters is ignored. */
  search?: string;
  /** 50 by default. */
  limit?: number;
  /** The `next` of the page before. */
  before?: number;
}

export interface RunPage {
  /** Newest first. */
  runs: RunSummary[];
  next?: number;
}

export interface RunRow {
  number: number;
  id: string;
  owner: string | null;
  status: RunStatus;
  seq: number;
  updated_at: number;
  cost_usd: number;
  summary: string;
}

const INPUT_PREVIEW_LENGTH = 200;

/** Visits every instance, so it is stored only when a sitting starts or ends. */
export function summarise(run: RunState): RunSummary {
  const { id, project, path, name, status, seq, updatedAt, costUsd, costIncomplete, settings } = run;
  const cells: RunSummary["cells"] = {};
  for (const instance of status === "running" ? [] : run.instances.values()) {
    if (!instance.listed || instance.replacedBy || !isWork(instance)) continue;
    cells[instance.status] = (cells[instance.status] ?? 0) + 1;
  }
  const preview = (value: string): string =>
    value.length > INPUT_PREVIEW_LENGTH ? `${value.slice(0, INPUT_PREVIEW_LENGTH)}…` : value;
  return {
    id,
    project,
    path,
    name,
    status,
    reason: run.reason?.message,
    seq,
    startedAt: run.sittings[0]?.startedAt ?? updatedAt,
    updatedAt,
    durationMs: runDurationMs(run),
    costUsd,
    costIncomplete,
    origin: settings.origin,
    selection: settings.selection,
    standIn: settings.replay ? "replay" : settings.stubs && "stub",
    inputs: Object.fromEntries(Object.entries(settings.inputs).map(([input, value]) => [input, preview(value)])),
    cells,
  };
}

export function summaryOf(row: RunRow): RunSummary {
  const stored = JSON.parse(row.summary) as RunSummary;
  const since = row.status === "running" ? row.updated_at - stored.updatedAt : 0;
  return {
    ...stored,
    seq: row.seq,
    updatedAt: row.updated_at,
    costUsd: row.cost_usd,
    durationMs: stored.durationMs + since,
  };
}

const HAS_TEXT = `EXISTS (
  SELECT 1 FROM (SELECT lower(?) AS wanted) WHERE instr(runs.id, wanted) = 1
  OR EXISTS (SELECT 1 FROM json_each(summary, '$.inputs') WHERE instr(lower(value), wanted))
)`;

export function listRuns(database: Database, filter: RunFilter): RunPage {
  const { project, path, status, origin, search, limit = 50, before } = filter;
  const conditions = Object.entries({
    // The plus keeps SQLite on the pipeline's index, which is the narrower.
    [path === undefined ? "project = ?" : "+project = ?"]: project,
    "path = ?": path,
    "status = ?": status,
    "number < ?": before,
    "summary ->> 'origin' = ?": origin,
    [HAS_TEXT]: search?.trim() || undefined,
  }).filter((condition): condition is [string, string | number] => condition[1] !== undefined);
  const where = conditions.map(([sql]) => sql).join(" AND ") || "true";
  const rows = database.all<RunRow>(
    `SELECT * FROM runs WHERE ${where} ORDER BY number DESC LIMIT ?`,
    ...conditions.map(([, value]) => value),
    limit + 1,
  );
  return { runs: rows.slice(0, limit).map(summaryOf), next: rows.length > limit ? rows[limit - 1]?.number : undefined };
}
