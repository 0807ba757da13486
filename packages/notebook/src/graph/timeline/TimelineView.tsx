import "./timeline.css";
import {
  type Connector,
  describePauses,
  type GraphNode,
  layoutTimeline,
  lookOf,
  ticksBetween,
  type Track,
  type WorkflowGraph,
} from "@lanebook/lanes";
import { ZoomIn, ZoomOut } from "lucide-react";
import { type CSSProperties, type ReactNode, type Ref, useImperativeHandle, useMemo, useRef, useState } from "react";
import { useRowWindow } from "../../outputs/useRowWindow.ts";
import { IconButton } from "../../ui/Button.tsx";
import type { ViewHandle } from "../Toolbar.tsx";
import { useSize } from "../useSize.ts";
import { Overview } from "./Overview.tsx";
import { panned, type Range, zoomed } from "./range.ts";
import { TrackRow } from "./TrackRow.tsx";
import { useGestures } from "./useGestures.ts";

const ROW_PX = 24;
const TICK_PX = 64;

interface TimelineViewProps {
  graph: WorkflowGraph;
  /** Where work that is still going ends. */
  now?: number;
  /** The id of the node to mark. */
  picked?: string;
  onPick: (node: GraphNode) => void;
  ref?: Ref<ViewHandle>;
}

/** Names and totals take what they need, in whole steps so that a ticking clock does not shake the plot. */
function columnsFor(tracks: Track[]): CSSProperties {
  const widest = (lengthOf: (track: Track) => number): string =>
    `${Math.ceil(tracks.reduce((most, track) => Math.max(most, lengthOf(track)), 1) / 7) * 44}px`;
  return {
    "--widest-name": widest(({ lane, depth }) => lane.title.length + (lane.worker?.length ?? 0) + 2 * depth + 2),
    "--widest-total": widest(({ summary }) => summary.length),
  } as CSSProperties;
}

/** A graph's lanes on a time axis. It fills a flex column. */
export function TimelineView({ graph, now, picked, onPick, ref }: TimelineViewProps): ReactNode {
  const layout = useMemo(() => layoutTimeline(graph, now), [graph, now]);
  const { durationMs, tracks, connectors, pauses } = layout;
  const statuses = useMemo(() => new Set(tracks.flatMap(({ bars }) => bars.map(({ span }) => lookOf(span)))), [tracks]);
  const columns = useMemo(() => columnsFor(tracks), [tracks]);
  const [chosen, setChosen] = useState<Range>();
  const whole = { start: 0, end: durationMs };
  const range = chosen ?? whole;
  const [scroller, axis] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const plotWidth = useSize(axis)?.width ?? 0;
  const { first, end, trackStyle, rowsStyle } = useRowWindow(scroller, Math.max(0, tracks.length - 1), ROW_PX);

  const zoom = (factor: number, around?: number): void =>
    setChosen((old) => zoomed(durationMs, old ?? whole, factor, around));
  useGestures(scroller, axis, { zoom, pan: (share) => setChosen((old) => old && panned(durationMs, old, share)) });
  useImperativeHandle(ref, () => ({ fit: () => setChosen(undefined) }));

  const xOf = (ms: number): number => Math.round(((ms - range.start) / (range.end - range.start)) * plotWidth);
  const ticks = ticksBetween(range.start, range.end, Math.max(2, plotWidth / TICK_PX + 1), pauses);
  const bands = pauses.flatMap((pause) => {
    const [left, right] = [Math.max(0, xOf(pause.start)), Math.min(plotWidth, xOf(pause.end))];
    return left < right ? (
      <i key={pause.startedAt} className="timeline-pause" style={{ left, width: right - left }} />
    ) : (
      []
    );
  });
  const row = (track: Track): ReactNode =>
    plotWidth > 0 && <TrackRow key={track.lane.id} {...{ track, range, plotWidth, picked, onPick }} />;

  /** The hairlines of the lanes that are drawn. The pinned main lane is above them all. */
  function hairlines(inferred: boolean): string {
    const yOf = (track: number): number => Math.max(-1, Math.min(track - 1 - first, end - first)) * ROW_PX + ROW_PX / 2;
    const clamped = (ms: number): number => Math.max(-2, Math.min(xOf(ms), plotWidth + 2)) + 0.5;
    const isShown = ({ edge, from, to }: Connector): boolean =>
      Boolean(edge.inferred) === inferred &&
      first < Math.max(from.track, to.track) &&
      Math.max(from.track, to.track) <= end;
    return connectors
      .filter(isShown)
      .map(({ from, to }) => {
        const [across, down] = [`H${clamped(to.at)}`, `V${yOf(to.track)}`];
        return `M${clamped(from.at)} ${yOf(from.track)}${from.track < to.track ? down + across : across + down}`;
      })
      .join("");
  }

  return (
    <div className="timeline" style={columns}>
      <div className="timeline-top">
        <Overview layout={layout} range={chosen} onRange={setChosen} />
        <IconButton icon={ZoomOut} label="Zoom out" disabled={!chosen} onClick={() => zoom(0.5)} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => zoom(2)} />
      </div>
      <div
        ref={scroller}
        className="timeline-tracks"
        role="group"
        aria-label="Lanes over time"
        tabIndex={0}
        data-own-keys
      >
        <div className="timeline-pinned">
          <div className="timeline-pauses">{bands}</div>
          <div className="timeline-row">
            <div ref={axis} className="timeline-axis">
              {ticks.map(({ at, label }) => (
                <span key={at} style={{ left: xOf(at) }}>
                  {label}
                </span>
              ))}
            </div>
          </div>
          {tracks.slice(0, 1).map(row)}
        </div>
        <div style={trackStyle}>
          <div style={rowsStyle}>
            <div className="timeline-pauses" style={{ height: (end - first) * ROW_PX }}>
              {bands}
            </div>
            <svg className="timeline-lines" width={plotWidth} height={(end - first) * ROW_PX} aria-hidden>
              <path d={hairlines(false)} />
              <path d={hairlines(true)} strokeDasharray="3 3" />
            </svg>
            {tracks.slice(first + 1, end + 1).map(row)}
          </div>
        </div>
      </div>
      <ul className="timeline-legend" aria-label="Legend">
        <li className="succeeded critical">Critical path</li>
        {statuses.has("waiting") && <li className="waiting">Waiting for a person</li>}
        {statuses.has("failed") && <li className="failed">Failed attempt</li>}
        {pauses.length > 0 && <li className="pause">{describePauses(pauses)}</li>}
      </ul>
    </div>
  );
}
