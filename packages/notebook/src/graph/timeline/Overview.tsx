import { barsBetween, lookOf, type TimelineLayout } from "@lanebook/lanes";
import { memo, type PointerEvent, type ReactNode, useRef } from "react";
import { type Range, rangeWithin } from "./range.ts";

const WIDTH = 1000;
const LEAST_TRACKS = 6;
/** A shorter drag, as a share of the width, is a click. */
const CLICK = 0.005;

/** Every bar of every track, as one path for each status. */
const Miniature = memo(function Miniature({ layout: { tracks, durationMs } }: { layout: TimelineLayout }) {
  const paths = new Map<string, string>();
  const rows = Math.max(LEAST_TRACKS, tracks.length);
  const thickness = Math.max(0.7, rows / 30);
  for (const [row, { bars }] of tracks.entries()) {
    for (const { span, start, end } of barsBetween(bars, 0, durationMs, durationMs / 100)) {
      const status = lookOf(span);
      const [x, width] = [(start / durationMs) * WIDTH, Math.max(3, ((end - start) / durationMs) * WIDTH)];
      const bar = `M${Math.round(x)} ${row}h${Math.round(width)}v${thickness}h-${Math.round(width)}z`;
      paths.set(status, (paths.get(status) ?? "") + bar);
    }
  }
  return (
    <svg viewBox={`0 0 ${WIDTH} ${rows}`} preserveAspectRatio="none" aria-hidden>
      {[...paths].map(([status, d]) => (
        <path key={status} className={status} d={d} />
      ))}
    </svg>
  );
});

interface OverviewProps {
  layout: TimelineLayout;
  /** Absent when the whole is shown. */
  range: Range | undefined;
  onRange: (range: Range | undefined) => void;
}

/** The whole run in small. Dragging across it zooms to that stretch, and dragging the stretch moves it. */
export function Overview({ layout, range, onRange }: OverviewProps): ReactNode {
  const { durationMs } = layout;
  const drag = useRef<{ at: number; held?: Range }>(undefined);
  function timeAt({ clientX, currentTarget }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(1, (clientX - left) / width)) * durationMs;
  }
  function onPointerDown(event: PointerEvent): void {
    const at = timeAt(event);
    event.currentTarget.setPointerCapture(event.pointerId);
    if (range && range.start <= at && at <= range.end) return void (drag.current = { at, held: range });
    drag.current = { at };
    if (range) onRange(rangeWithin(durationMs, at - (range.end - range.start) / 2, range.end - range.start));
  }
  function onPointerMove(event: PointerEvent): void {
    if (!drag.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { at, held } = drag.current;
    const moved = timeAt(event) - at;
    if (held) onRange(rangeWithin(durationMs, held.start + moved, held.end - held.start));
    else if (Math.abs(moved) > durationMs * CLICK)
      onRange(rangeWithin(durationMs, at + Math.min(0, moved), Math.abs(moved)));
  }
  const percent = (ms: number): string => `${(100 * ms) / durationMs}%`;
  return (
    <div className="timeline-overview" title="Drag to zoom" onPointerDown={onPointerDown} onPointerMove={onPointerMove}>
      <Miniature layout={layout} />
      {range && <div style={{ left: percent(range.start), width: percent(range.end - range.start) }} />}
    </div>
  );
}
