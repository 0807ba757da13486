/** The stretch of time that is shown, in milliseconds from the timeline's start. */
export interface Range {
  start: number;
  end: number;
}

const SHORTEST_MS = 10;

/** The range of that length from `start`, moved to lie within the whole. Absent if it is the whole. */
export function rangeWithin(wholeMs: number, start: number, lengthMs: number): Range | undefined {
  const length = Math.max(SHORTEST_MS, lengthMs);
  if (length >= wholeMs) return undefined;
  const from = Math.max(0, Math.min(start, wholeMs - length));
  return { start: from, end: from + length };
}

/** Moves by a share of the range's own length. */
export function panned(wholeMs: number, { start, end }: Range, share: number): Range | undefined {
  return rangeWithin(wholeMs, start + (end - start) * share, end - start);
}

/** Zooms in by `factor`, around the point that is `share` of the way along. */
export function zoomed(wholeMs: number, { start, end }: Range, factor: number, share = 0.5): Range | undefined {
  const length = Math.max(SHORTEST_MS, (end - start) / factor);
  return rangeWithin(wholeMs, start + (end - start - length) * share, length);
}
