import type { Database } from "./database.ts";
import { ALL_TIME, dayOf, periodsAround } from "./spend.ts";

export interface SpendFilter {
  project?: string;
  /** Counts from the start of the day that holds this time. */
  since?: number;
  /** How many pipelines and cells to list, 20 by default. The totals cover them all. */
  top?: number;
}

export interface Spent {
  costUsd: number;
  /** More may have been spent than `costUsd`. */
  incomplete: boolean;
}

export interface Saved {
  savedUsd: number;
  cacheHits: number;
}

export interface SpendReport extends Spent, Saved {
  /** Oldest first, without the days on which nothing was spent. `day` is `YYYY-MM-DD`, local time. */
  days: (Spent & { day: string; models: Record<string, number> })[];
  /** This list and the next two have the most costly first. */
  models: (Spent & { model: string; inputTokens: number; outputTokens: number })[];
  pipelines: (Spent & Saved & { path: string })[];
  cells: (Spent & Saved & { path: string; address: string })[];
}

/** The `since` for so many days, today included. Without a number it is all time. */
export function startOfLastDays(days: number | undefined): number | undefined {
  return days === undefined ? undefined : new Date().setDate(new Date().getDate() - days + 1);
}

type Amounts = Record<"costUsd" | "unknown", number>;
type ModelRow = Amounts & { day: string; model: string; inputTokens: number; outputTokens: number };
type CellRow = Amounts & Saved & { path: string; address: string };

/** Reads rollups only, so its time depends on the days and cells that it covers, not on the number of runs. */
export function reportSpend(database: Database, { project, since, top = 20 }: SpendFilter): SpendReport {
  const inProject = project === undefined ? "true" : "project = ?";
  const projects = project === undefined ? [] : [project];
  const modelRows = database.all<ModelRow>(
    `SELECT day, model, usd AS costUsd, unknown, input_tokens AS inputTokens, output_tokens AS outputTokens
     FROM model_spend WHERE ${inProject} AND day >= ? AND (abs(usd) > 1e-9 OR unknown OR input_tokens OR output_tokens)
     ORDER BY day`,
    ...projects,
    since === undefined ? "" : dayOf(since),
  );
  const ranges = since === undefined ? [[ALL_TIME, ALL_TIME]] : periodsFrom(dayOf(since));
  const inRange = `SELECT * FROM cell_spend WHERE ${inProject} AND period BETWEEN ? AND ?`;
  const cellRows = database.all<CellRow>(
    `SELECT path, address, sum(usd) AS costUsd, sum(unknown) AS unknown, sum(saved_usd) AS savedUsd, sum(hits) AS cacheHits
     FROM (${ranges.map(() => inRange).join(" UNION ALL ")}) GROUP BY path, address`,
    ...ranges.flatMap((range) => [...projects, ...range]),
  );
  const byCost = (a: Spent, b: Spent): number => b.costUsd - a.costUsd;
  return {
    ...cellTotals(cellRows),
    days: groups(modelRows, "day").map(([day, rows]) => ({
      day,
      ...spent(rows),
      models: Object.fromEntries(groups(rows, "model").map(([model, own]) => [model, sum(own, "costUsd")])),
    })),
    models: groups(modelRows, "model")
      .map(([model, rows]) => ({
        model,
        ...spent(rows),
        inputTokens: sum(rows, "inputTokens"),
        outputTokens: sum(rows, "outputTokens"),
      }))
      .sort(byCost),
    pipelines: groups(cellRows, "path")
      .map(([path, rows]) => ({ path, ...cellTotals(rows) }))
      .sort(byCost)
      .slice(0, top),
    cells: cellRows
      .sort((a, b) => b.costUsd - a.costUsd)
      .slice(0, top)
      .map((row) => ({ path: row.path, address: row.address, ...cellTotals([row]) })),
  };
}

/** The rest of the day's ten days, the rest of its month, and the months after. `~` sorts after every digit. */
function periodsFrom(first: string): [from: string, to: string][] {
  const [day, tenDays, month] = periodsAround(first);
  return [
    [day, `${day.slice(0, -1)}~`],
    [`${tenDays}~`, `${tenDays.slice(0, -1)}~`],
    [`${month}~`, "m~"],
  ];
}

function groups<Field extends string, Row extends Record<Field, string>>(rows: Row[], field: Field): [string, Row[]][] {
  const grouped = new Map<string, Row[]>();
  for (const row of rows) {
    const group = grouped.get(row[field]);
    if (group) group.push(row);
    else grouped.set(row[field], [row]);
  }
  return [...grouped];
}

/** Rounded, to drop the dust that adding and taking away fractions leaves. */
function sum<Field extends string>(rows: Record<Field, number>[], field: Field): number {
  const total = rows.reduce((subtotal, row) => subtotal + row[field], 0);
  return Number.isInteger(total) ? total : Math.round(total * 1e9) / 1e9 || 0;
}

function spent(rows: Amounts[]): Spent {
  return { costUsd: sum(rows, "costUsd"), incomplete: sum(rows, "unknown") > 0 };
}

function cellTotals(rows: CellRow[]): Spent & Saved {
  return { ...spent(rows), savedUsd: sum(rows, "savedUsd"), cacheHits: sum(rows, "cacheHits") };
}
