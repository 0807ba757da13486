import type { Instance, Pool } from "./instance.ts";
import type { Schedule } from "./schedule.ts";

export const DEFAULT_CONCURRENCY = 8;
export const DEFAULT_AI_CONCURRENCY = 4;

function newPool(size: number, fixed: boolean, aiOnly?: boolean): Pool {
  return { size, free: size, fixed, aiOnly, queue: [], head: 0 };
}

export function defaultPools(): Pool[] {
  return [newPool(DEFAULT_AI_CONCURRENCY, false, true), newPool(DEFAULT_CONCURRENCY, false)];
}

/** A `concurrency` replaces the defaults, but never a cap that the user set further out. */
export function poolsWithin(outer: Pool[], concurrency: number | undefined): Pool[] {
  return concurrency === undefined ? outer : [newPool(concurrency, true), ...outer.filter(({ fixed }) => fixed)];
}

function poolsFor({ pools, cell }: Instance): Pool[] {
  return cell.kind === "ai" ? pools : pools.filter(({ aiOnly }) => !aiOnly);
}

export function enqueue(schedule: Schedule, instance: Instance): void {
  instance.phase = "queued";
  schedule.working.add(instance);
  const [first] = poolsFor(instance);
  if (!first) throw new Error(`${instance.key} is in no pool`);
  first.queue.push(instance);
  schedule.stirred.add(first);
}

/** May go over a limit: a cell that got its answer goes on at once. */
export function takeSlot(instance: Instance): void {
  if (instance.holdsSlot) return;
  instance.holdsSlot = true;
  for (const pool of poolsFor(instance)) pool.free--;
}

export function leaveSlot(schedule: Schedule, instance: Instance): void {
  if (!instance.holdsSlot) return;
  instance.holdsSlot = false;
  for (const pool of poolsFor(instance)) {
    pool.free++;
    schedule.stirred.add(pool);
  }
}

/** The next queued cell that every one of its pools has room for. One that lacks room queues where it lacks it. */
export function nextInLine(schedule: Schedule): Instance | undefined {
  for (const pool of schedule.stirred) {
    while (pool.free > 0 && pool.head < pool.queue.length) {
      const instance = pool.queue[pool.head++];
      if (instance?.phase !== "queued") continue;
      const full = poolsFor(instance).find(({ free }) => free <= 0);
      if (!full) return instance;
      full.queue.push(instance);
    }
    if (pool.head === pool.queue.length) Object.assign(pool, { queue: [], head: 0 });
    schedule.stirred.delete(pool);
  }
  return undefined;
}
