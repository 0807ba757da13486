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

/** Does `work` now or, during typing, just after the next key is painted, when the one after it is furthest off. */
export function betweenKeys(work: () => void): void {
  const untilPause = lastKeyAt + PAUSE_MS - Date.now();
  if (untilPause <= 0 || untilPause > PAUSE_MS) return work();
  waiting.add(work);
  timer ??= setTimeout(doWaiting, untilPause);
}

addEventListener(
  "keydown",
  () => {
    lastKeyAt = Date.now();
    if (waiting.size > 0) afterPaint(doWaiting);
  },
  true,
);
