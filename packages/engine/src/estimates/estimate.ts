import type { Plan, PlannedCell } from "../planning/plan.ts";
import type { RunSettings } from "../run/events.ts";
import { addressOf } from "../run/report.ts";
import { isWork, type Key } from "../run/result.ts";
import { DEFAULT_AI_CONCURRENCY, DEFAULT_CONCURRENCY } from "../scheduler/slots.ts";

/** What each cell has taken lately, by address. A `null` cost was not known in full. */
export type History = ReadonlyMap<string, { durationMs: number; costUsd: number | null }[]>;

export interface EstimateOptions extends Pick<RunSettings, "concurrency" | "stubs" | "replay"> {
  /** The frontmatter's `estimate`. */
  declaredMs?: number;
}

/** A figure is `null` when nothing is known of it, and incomplete when it leaves out some of the work. */
export interface Estimate {
  costUsd: number | null;
  costIncomplete: boolean;
  /** Without the time that a person takes to answer. */
  durationMs: number | null;
  durationIncomplete: boolean;
  /** The duration is the frontmatter's, for want of history. */
  declared: boolean;
  /** Loops, and lists still to be made, that are taken to be as long as before. */
  assumed: string[];
}

interface Load {
  count: number;
  ms: number;
}

interface Share {
  usd: number;
  ms: number;
  /** The work that competes for the slots of the container around it. */
  all: Load;
  ai: Load;
}

const NO_LOAD: Load = { count: 0, ms: 0 };
const NOTHING: Share = { usd: 0, ms: 0, all: NO_LOAD, ai: NO_LOAD };

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const together = (loads: Load[]): Load => ({
  count: sum(loads.map(({ count }) => count)),
  ms: sum(loads.map(({ ms }) => ms)),
});

/** Five jobs in four slots take two turns, not one and a quarter. */
const timeIn = (slots: number, { count, ms }: Load): number =>
  count === 0 ? 0 : (Math.ceil(count / slots) * ms) / count;

function timesAtOnce({ usd, ms, all, ai }: Share, times: number): Share {
  const scale = (load: Load): Load => ({ count: load.count * times, ms: load.ms * times });
  return { usd: usd * times, ms, all: scale(all), ai: scale(ai) };
}

/** Costs add up, so their mean is right. Times take the median, which one night spent at a prompt does not move. */
function typical(samples: ReturnType<History["get"]> = []): { usd?: number; ms?: number } {
  const costs = samples.flatMap(({ costUsd }) => costUsd ?? []);
  const times = samples.map(({ durationMs }) => durationMs).sort((a, b) => a - b);
  return { usd: costs.length > 0 ? sum(costs) / costs.length : undefined, ms: times[(times.length - 1) >> 1] };
}

/** What a planned run should cost and take, if every cell that may run does, and nothing comes from the cache. */
export function estimateRun(plan: Pick<Plan, "cells">, history: History, options: EstimateOptions = {}): Estimate {
  const children = Map.groupBy(plan.cells, ({ parent }) => parent);
  const known = new Map([...history].map(([address, samples]) => [address, typical(samples)]));
  const assumed = new Set<string>();
  let costIncomplete = false;
  let durationIncomplete = false;

  function shareOf(cell: PlannedCell): Share {
    const { key, kind, action } = cell;
    const address = addressOf(cell);
    if (options.stubs?.[address] || options.stubs?.[key] || (options.replay && kind === "ai")) return NOTHING;
    const { usd, ms } = known.get(address) ?? {};
    if (isWork({ kind }) && kind !== "approval") {
      if (action === "keep" || action === "skip") return NOTHING;
      costIncomplete ||= kind === "ai" && usd === undefined;
      durationIncomplete ||= action === "run" && ms === undefined;
      const load = { count: 1, ms: ms ?? 0 };
      return { usd: usd ?? 0, ms: load.ms, all: load, ai: kind === "ai" ? load : NO_LOAD };
    }
    if (cell.openEnded && cell.limit === undefined && usd !== undefined && ms !== undefined) {
      assumed.add(address);
      return { ...NOTHING, usd, ms, all: { count: 1, ms } };
    }
    let inside = shareOfChildren(key, kind === "loop");
    if (cell.openEnded && cell.limit !== undefined) inside = timesAtOnce(inside, cell.limit);
    else if (cell.openEnded) {
      costIncomplete ||= inside.usd > 0;
      durationIncomplete = true;
    }
    if (cell.concurrency === undefined) return inside;
    const limited = { ...inside, ms: Math.max(inside.ms, timeIn(cell.concurrency, inside.all)) };
    return options.concurrency === undefined ? { ...limited, all: NO_LOAD, ai: NO_LOAD } : limited;
  }

  /** The plan lists a cell after all that it waits for, so one pass finds the longest path. */
  function shareOfChildren(parent: Key | undefined, inTurn = false): Share {
    const ends = new Map<Key, number>();
    let longest = 0;
    const shares = (children.get(parent) ?? []).map((cell) => {
      const share = shareOf(cell);
      const start = inTurn ? longest : cell.after.reduce((latest, key) => Math.max(latest, ends.get(key) ?? 0), 0);
      ends.set(cell.key, start + share.ms);
      longest = Math.max(longest, start + share.ms);
      return share;
    });
    const loads = (name: "all" | "ai"): Load => together(shares.map((share) => share[name]));
    return { usd: sum(shares.map(({ usd }) => usd)), ms: longest, all: loads("all"), ai: loads("ai") };
  }

  const whole = shareOfChildren(undefined);
  const { concurrency, declaredMs } = options;
  const ms = Math.max(
    whole.ms,
    timeIn(concurrency ?? DEFAULT_CONCURRENCY, whole.all),
    timeIn(concurrency ?? DEFAULT_AI_CONCURRENCY, whole.ai),
  );
  const declared = durationIncomplete && declaredMs !== undefined && declaredMs >= ms;
  return {
    costUsd: costIncomplete && whole.usd === 0 ? null : Math.round(whole.usd * 1e9) / 1e9,
    costIncomplete,
    durationMs: declared ? declaredMs : durationIncomplete && ms === 0 ? null : Math.round(ms),
    durationIncomplete: durationIncomplete && !declared,
    declared,
    assumed: [...assumed],
  };
}
