import { addressOf } from "@lanebook/engine";
import type { Key, RunEvent, RunState, Usage } from "@lanebook/engine";
import type { Database } from "./database.ts";

export const ALL_TIME = "";

/**
 * The periods in which a cell's spend is added up: the day, the days of the month with the same first digit, and the
 * month. Any stretch up to today is then a few rows for each cell, however busy its days were.
 */
export function periodsAround(day: string): [day: string, tenDays: string, month: string] {
  return [`d${day}`, `t${day.slice(0, -1)}`, `m${day.slice(0, -3)}`];
}

/** Takes what no model accounts for, so that the models add up to the total. */
export const UNKNOWN_MODEL = "unknown";

interface Counted {
  key: Key;
  day: string;
  usage: string | null;
}

/** `YYYY-MM-DD` in this machine's time zone. */
export function dayOf(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** An attempt's spend goes to the day on which it started, so that a later report corrects the same rows. */
export function trackSpend(database: Database, run: RunState, event: RunEvent): void {
  if (event.type === "attempt-started" && run.instances.get(event.key)?.kind === "ai") {
    database.run("INSERT OR REPLACE INTO counted VALUES (?, ?, ?, NULL)", run.id, event.key, dayOf(event.at));
  } else if (event.type === "attempt-progressed" && event.progress.type === "usage") {
    const { key, at } = event;
    const counted = database.get<Counted>("SELECT * FROM counted WHERE run = ? AND key = ?", run.id, key);
    count(database, run, counted ?? { key, day: dayOf(at), usage: null }, event.progress.usage);
  } else if (event.type === "attempt-progressed" && event.progress.type === "reattached") {
    // What it had spent is in the totals already, and its next report replaces that.
    const { usage, startedAt = event.at } = run.instances.get(event.key)?.attempts.at(-1) ?? {};
    const row = [run.id, event.key, dayOf(startedAt), JSON.stringify(usage)];
    if (usage) database.run("INSERT OR REPLACE INTO counted VALUES (?, ?, ?, ?)", ...row);
  } else if (event.type === "cell-ended" && event.result?.cached) {
    addToCell(database, run, event.key, dayOf(event.at), { savedUsd: event.result.cached.savedUsd, hits: 1 });
  } else if (event.type === "run-ended") {
    for (const counted of database.all<Counted>("SELECT * FROM counted WHERE run = ?", run.id)) {
      if (run.instances.get(counted.key)?.attempts.at(-1)?.status !== "interrupted") continue;
      count(database, run, counted, { ...usageOf(counted), incomplete: true });
    }
    database.run("DELETE FROM counted WHERE run = ?", run.id);
  }
}

function usageOf({ usage }: Counted): Usage {
  return usage === null ? { costUsd: 0, models: {} } : (JSON.parse(usage) as Usage);
}

/** Each report replaces the last, so the last is taken out and the new one put in. */
function count(database: Database, run: RunState, counted: Counted, usage: Usage): void {
  const { key, day } = counted;
  const before = usageOf(counted);
  addToModels(database, run.project, day, before, -1);
  addToModels(database, run.project, day, usage, 1);
  addToCell(database, run, key, day, {
    usd: usage.costUsd - before.costUsd,
    unknown: Number(usage.incomplete ?? false) - Number(before.incomplete ?? false),
  });
  database.run("INSERT OR REPLACE INTO counted VALUES (?, ?, ?, ?)", run.id, key, day, JSON.stringify(usage));
}

function addToModels(database: Database, project: string, day: string, usage: Usage, sign: 1 | -1): void {
  const add = (model: string, usd: number, unknown: boolean, input: number, output: number): unknown =>
    database.run(
      `INSERT INTO model_spend VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         usd = usd + excluded.usd, unknown = unknown + excluded.unknown,
         input_tokens = input_tokens + excluded.input_tokens, output_tokens = output_tokens + excluded.output_tokens`,
      project,
      day,
      model,
      ...[usd, Number(unknown), input, output].map((amount) => sign * amount),
    );
  const models = Object.entries(usage.models);
  const incomplete = usage.incomplete ?? false;
  // Where a missing price does not explain why it is incomplete, any of its models may have spent more.
  const cutShort = incomplete && models.every(([, { costUsd }]) => costUsd !== undefined);
  let rest = usage.costUsd;
  for (const [model, used] of models) {
    const input = used.inputTokens + used.cacheReadTokens + used.cacheWriteTokens;
    add(model, used.costUsd ?? 0, cutShort || (incomplete && used.costUsd === undefined), input, used.outputTokens);
    rest -= used.costUsd ?? 0;
  }
  const unnamed = incomplete && models.length === 0;
  if (unnamed || Math.abs(rest) > 1e-9) add(UNKNOWN_MODEL, rest, unnamed, 0, 0);
}

function addToCell(
  database: Database,
  run: RunState,
  key: Key,
  day: string,
  { usd = 0, unknown = 0, savedUsd = 0, hits = 0 },
): void {
  const instance = run.instances.get(key);
  for (const period of [...periodsAround(day), ALL_TIME]) {
    database.run(
      `INSERT INTO cell_spend VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         usd = usd + excluded.usd, unknown = unknown + excluded.unknown,
         saved_usd = saved_usd + excluded.saved_usd, hits = hits + excluded.hits`,
      run.project,
      period,
      run.path,
      instance ? addressOf(instance) : key,
      usd,
      unknown,
      savedUsd,
      hits,
    );
  }
}
