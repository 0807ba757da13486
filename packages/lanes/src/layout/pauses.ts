import { formatDuration } from "@lanebook/engine";
import type { GraphNode } from "../graph/model.ts";

/** A long stretch with no work, such as a night at an approval. Drawn to scale, it would leave the work no room. */
export interface Pause {
  startedAt: number;
  endedAt: number;
  /** Where it is drawn, in milliseconds from the start of the timeline. */
  start: number;
  end: number;
}

const SHORTEST_MS = 10_000;

/** In order. `startedAt` and `endedAt` are the timeline's. */
export function pausesIn(nodes: GraphNode[], startedAt: number, endedAt: number): Pause[] {
  const changes: [at: number, working: number][] = [[endedAt, 0]];
  for (const { spans = [] } of nodes) {
    // A wait within a cell's work, as for a tool's permission, holds that work up.
    const held = spans.some(({ kind }) => kind === "work") ? -1 : 0;
    for (const span of spans) {
      const change = span.kind === "work" ? 1 : held;
      changes.push([span.startedAt, change], [span.endedAt ?? endedAt, -change]);
    }
  }
  const idle: { startedAt: number; endedAt: number }[] = [];
  let [last, working, busyMs] = [startedAt, 0, 0];
  for (const [at, change] of changes.sort(([a], [b]) => a - b)) {
    const before = idle.at(-1);
    if (working > 0) busyMs += at - last;
    else if (before?.endedAt === last) before.endedAt = at;
    else idle.push({ startedAt: last, endedAt: at });
    [last, working] = [at, working + change];
  }

  const long = idle.filter((gap) => gap.endedAt - gap.startedAt > Math.max(SHORTEST_MS, busyMs / 4));
  const width = Math.max(1, busyMs / Math.max(8, 2 * long.length));
  let cut = 0;
  return long.map((gap) => {
    const start = gap.startedAt - startedAt - cut;
    cut += gap.endedAt - gap.startedAt - width;
    return { ...gap, start, end: start + width };
  });
}

/** Where a moment is drawn, on a timeline that starts at `startedAt`. */
export function placeOf(at: number, startedAt: number, pauses: Pause[]): number {
  const pause = pauses.findLast((each) => each.startedAt <= at);
  if (!pause) return at - startedAt;
  if (at >= pause.endedAt) return pause.end + at - pause.endedAt;
  return pause.start + ((pause.end - pause.start) * (at - pause.startedAt)) / (pause.endedAt - pause.startedAt);
}

/** What the axis reads at a place. Its clock stands still during a pause. */
export function readingAt(place: number, pauses: Pause[]): number {
  return pauses.reduce((rest, { start, end }) => rest - Math.max(0, Math.min(place, end) - start), place);
}

/** The first place at which the axis has this reading. */
export function placeOfReading(reading: number, pauses: Pause[]): number {
  return pauses.reduce((place, { start, end }) => (place > start ? place + end - start : place), reading);
}

export function describePauses(pauses: Pause[]): string {
  const ms = pauses.reduce((sum, { startedAt, endedAt }) => sum + endedAt - startedAt, 0);
  return `${formatDuration(ms)} with no work, not to scale`;
}
