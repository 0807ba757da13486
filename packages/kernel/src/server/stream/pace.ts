const BATCH_MS = 50;
/** Calls that may follow each other at once after a quiet spell, so that a short run is never held back. */
const BURST = 8;

/** Returns a function that has `work` done soon: at once when things are quiet, and every 50 ms under load. */
export function paced(work: () => void): () => void {
  let due = false;
  let busyUntil = 0;
  const run = (): void => {
    due = false;
    work();
  };
  return () => {
    if (due) return;
    due = true;
    const now = performance.now();
    busyUntil = Math.max(busyUntil, now) + BATCH_MS;
    const waitMs = busyUntil - now - BURST * BATCH_MS;
    if (waitMs > 0) setTimeout(run, waitMs).unref();
    else setImmediate(run);
  };
}
