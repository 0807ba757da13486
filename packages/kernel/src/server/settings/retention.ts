import { pruneWorktrees } from "../../git/worktrees/prune.ts";
import { readSettings } from "../../project/settings.ts";
import { StoreError } from "../../store/errors.ts";
import type { Store } from "../../store/store.ts";
import type { Kernel } from "../kernel.ts";

const DAY_MS = 24 * 60 * 60_000;
/** A timer stands still while a laptop sleeps, so the day is counted on the clock. */
const LOOK_EVERY_MS = 60 * 60_000;

/** Removes every project's runs that are past `retentionDays`, and counts them. Without that setting, none. */
export async function applyRetention(store: Store, { dryRun = false } = {}): Promise<number> {
  const read = readSettings(store.home);
  const days = "settings" in read ? read.settings.retentionDays : undefined;
  if (days === undefined) return 0;
  const { removed } = store.prune({ olderThanMs: days * DAY_MS, dryRun });
  if (!dryRun) await pruneWorktrees(store, { ofRemovedRuns: true });
  return removed.length;
}

/** Applies it as the kernel starts, and then daily. */
export function keepRetention({ store, onClose, fault }: Pick<Kernel, "store" | "onClose" | "fault">): void {
  let dueAt = 0;
  let pruning: Promise<unknown> | undefined;
  function look(): void {
    if (Date.now() < dueAt) return;
    dueAt = Date.now() + DAY_MS;
    pruning = applyRetention(store).catch((error: unknown) => {
      if (error instanceof StoreError) dueAt = 0;
      else fault("Pruning history", error);
    });
  }
  // The address is printed first.
  const timers = [setTimeout(look), setInterval(look, LOOK_EVERY_MS).unref()];
  onClose(() => {
    timers.forEach(clearTimeout);
    return pruning;
  });
}
