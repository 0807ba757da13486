import { getHeapStatistics } from "node:v8";

const QUIET_MS = 1500;
const WORTHWHILE_BYTES = 8 * 1024 * 1024;

/**
 * A kernel stays open all day, and V8 keeps the heap that its largest run needed. Call the returned function on each
 * sign of activity: once things are quiet, the spare memory goes back to the system.
 */
export function shrinkWhenQuiet(): () => void {
  const heapBytes = (): number => getHeapStatistics().total_heap_size;
  let settledBytes = heapBytes();
  const timer = setTimeout(async () => {
    if (heapBytes() - settledBytes < WORTHWHILE_BYTES || !process.features.inspector) return;
    // This session is inside the process, and opens no port.
    const session = new (await import("node:inspector/promises")).Session();
    session.connect();
    await session.post("HeapProfiler.collectGarbage");
    settledBytes = heapBytes();
    // Disconnecting from within the inspector's own callback would deadlock.
    setImmediate(() => session.disconnect());
  }, QUIET_MS).unref();
  return () => void timer.refresh();
}
