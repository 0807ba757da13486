import { afterPaint } from "../ui/loadable.tsx";

/** Typing has paused once no key has come for this long. */
export const PAUSE_MS = 250;

const waiting = new Set<() => void>();
let lastKeyAt = -Infinity;
let timer: ReturnType<typeof setTimeout> | undefined;

function doWaiting(): void {
  clearTimeout(timer);
  timer = undefined;
  const due = [...waiting];
  waiting.clear();
  for (const work of due) work();
}

function untilPause(): number {
  const ms = lastKeyAt + PAUSE_MS - Date.now();
  // The clock may have been set back.
  return ms > PAUSE_MS ? 0 : ms;
}

const postponed = new Set<() => void>();

/** Does `work` now or, during typing, once at the next pause. */
export function atPause(work: () => void): void {
  if (postponed.has(work)) return;
  if (untilPause() <= 0) return work();
  postponed.add(work);
  setTimeout(() => (postponed.delete(work), atPause(work)), untilPause());
}

/** Does `work` now or, during typing, just after the next key is painted, when the one after it is furthest off. */
export function betweenKeys(work: () => void): void {
  if (untilPause() <= 0) return work();
  waiting.add(work);
  timer ??= setTimeout(doWaiting, untilPause());
}

addEventListener(
  "keydown",
  () => {
    lastKeyAt = Date.now();
    if (waiting.size > 0) afterPaint(doWaiting);
  },
  true,
);
