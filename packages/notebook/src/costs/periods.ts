import type { SpendReport } from "@lanebook/kernel";

/** More days than this are drawn as months. */
const MOST_DAYS = 92;
const DAY_MS = 24 * 3600_000;

/** A day or a month of the chart. */
export interface Period {
  /** `YYYY-MM-DD` or `YYYY-MM` */
  name: string;
  costUsd: number;
  incomplete: boolean;
  models: Map<string, number>;
}

/** Every period up to today, the empty ones too. Without `count`, from the first day on which anything was spent. */
export function periodsOf(days: SpendReport["days"], count: number | undefined, now = new Date()): Period[] {
  // Dates are counted as if in UTC, where every day has the same length.
  const today = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate());
  const spentOn = days.map(({ day }) => Date.parse(day));
  const first = Math.min(today - ((count ?? 7) - 1) * DAY_MS, spentOn[0] ?? today);
  const last = Math.max(today, spentOn.at(-1) ?? today);
  const length = (last - first) / DAY_MS < MOST_DAYS ? "YYYY-MM-DD".length : "YYYY-MM".length;
  const periods = new Map<string, Period>();
  for (let at = first; at <= last; at += DAY_MS) {
    const name = new Date(at).toISOString().slice(0, length);
    periods.set(name, { name, costUsd: 0, incomplete: false, models: new Map() });
  }
  for (const { day, costUsd, incomplete, models } of days) {
    const period = periods.get(day.slice(0, length));
    if (!period) continue;
    period.costUsd += costUsd;
    period.incomplete ||= incomplete;
    for (const [model, usd] of Object.entries(models)) period.models.set(model, (period.models.get(model) ?? 0) + usd);
  }
  return [...periods.values()];
}

export const isMonth = ({ name }: Period): boolean => name.length === "YYYY-MM".length;

export function labelOf(period: Period): string {
  const parts = isMonth(period) ? ({ year: "numeric" } as const) : ({ day: "numeric" } as const);
  return new Date(period.name).toLocaleDateString(undefined, { month: "short", ...parts, timeZone: "UTC" });
}

/** Round amounts for the axis, from nothing to `most` or just past it. */
export function scaleFor(most: number): number[] {
  const rough = Math.max(most, 0.004) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10) * power;
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}
