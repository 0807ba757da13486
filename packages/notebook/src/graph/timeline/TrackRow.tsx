import { formatDuration } from "@lanebook/engine";
import { barsBetween, type Cluster, type GraphNode, lookOf, type Track } from "@lanebook/lanes";
import { memo, type ReactNode } from "react";
import { classes } from "../../ui/classes.ts";
import type { Range } from "./range.ts";

/** In a lane of more than `FEW_BARS`, bars that together are narrower than this are drawn as one. */
const GRAIN_PX = 5;
const FEW_BARS = 20;
const DEEPEST_INDENT = 4;

interface BarsProps {
  track: Track;
  /** In milliseconds. Bars are placed from `from`. */
  from: number;
  to: number;
  pixelsPerMs: number;
  picked: string | undefined;
  onPick: (node: GraphNode) => void;
}

function describe({ node, span, endedAt, count }: Cluster): string {
  const attempts = node.spans?.filter(({ kind }) => kind === "work") ?? [];
  const parts = [
    count > 1 ? `${node.title} and ${count - 1} more` : node.title,
    attempts.length > 1 && span.kind === "work" && `attempt ${attempts.indexOf(span) + 1}`,
    span.kind === "wait" ? "waiting for a person" : span.status,
    formatDuration(endedAt - span.startedAt),
    node.critical && "critical path",
  ];
  return parts.filter(Boolean).join(" · ");
}

const Bars = memo(function Bars({ track, from, to, pixelsPerMs, picked, onPick }: BarsProps) {
  return barsBetween(track.bars, from, to, track.bars.length > FEW_BARS ? GRAIN_PX / pixelsPerMs : -1).map((bar) => {
    const { node, span } = bar;
    const [start, end] = [Math.max(bar.start, from), Math.min(bar.end, to)];
    return (
      <button
        key={`${node.id} ${span.kind} ${span.startedAt}`}
        type="button"
        className={classes("timeline-bar", lookOf(span), node.critical && "critical", node.id === picked && "picked")}
        style={{ left: (start - from) * pixelsPerMs, width: Math.max(3, (end - start) * pixelsPerMs - 1) }}
        title={describe(bar)}
        data-node-id={node.id}
        onClick={() => onPick(node)}
      />
    );
  });
});

type TrackRowProps = Omit<BarsProps, "from" | "to" | "pixelsPerMs"> & { range: Range; plotWidth: number };

export function TrackRow({ range, plotWidth, ...rest }: TrackRowProps): ReactNode {
  const { lane, depth, summary } = rest.track;
  // Bars are laid out a screenful ahead and then only shifted, so most frames of a pan redraw none.
  const length = Number((range.end - range.start).toPrecision(9));
  const from = Math.floor(range.start / length) * length;
  const pixelsPerMs = plotWidth / length;
  return (
    <div className="timeline-row" data-lane={lane.id}>
      <span
        className="timeline-name truncate"
        style={{ paddingLeft: 8 * Math.min(Math.max(0, depth - 1), DEEPEST_INDENT) }}
        title={lane.worker ? `${lane.title} on ${lane.worker}` : lane.title}
      >
        {depth > 1 && <span aria-hidden>↳ </span>}
        {lane.title}
        {lane.worker && <small>{lane.worker}</small>}
      </span>
      <div className="timeline-plot">
        <div style={{ translate: Math.round((from - range.start) * pixelsPerMs) }}>
          <Bars {...rest} from={from} to={from + 2 * length} pixelsPerMs={pixelsPerMs} />
        </div>
      </div>
      <span className="timeline-total truncate" title={summary}>
        {summary}
      </span>
    </div>
  );
}
