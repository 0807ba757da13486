import { type CellStatus, formatCost, formatCount, formatDuration } from "@lanebook/engine";
import type { GraphEdge, GraphNode, Lane, Span, WorkflowGraph } from "../graph/model.ts";
import { type Pause, pausesIn, placeOf, placeOfReading, readingAt } from "./pauses.ts";

/** `start` and `end` are milliseconds from the start of the timeline, on which pauses are shortened. */
export interface Bar {
  node: GraphNode;
  span: Span;
  start: number;
  end: number;
  /** When it really ended, or the present if it is still going. */
  endedAt: number;
}

export interface Track {
  lane: Lane;
  /** How many lanes it is nested in. */
  depth: number;
  bars: Bar[];
  /** Its duration, and its cost or its tokens. */
  summary: string;
}

/** A hairline where work passes from one track to another. Tracks are given by their place. */
export interface Connector {
  edge: GraphEdge;
  from: { track: number; at: number };
  to: { track: number; at: number };
}

export interface TimelineLayout {
  startedAt: number;
  durationMs: number;
  /** The main lane first, and each other under the one that it branches from. Lanes that did no work are left out. */
  tracks: Track[];
  connectors: Connector[];
  pauses: Pause[];
}

/** The status whose colour a bar has. */
export function lookOf({ kind, status }: Span): CellStatus {
  return kind === "wait" ? "waiting" : status;
}

function summaryOf({ costUsd, costIncomplete, tokens }: Lane, bars: Bar[]): string {
  const span =
    bars.reduce((last, { endedAt }) => Math.max(last, endedAt), -Infinity) -
    bars.reduce((first, bar) => Math.min(first, bar.span.startedAt), Infinity);
  const used = tokens ? formatCount(tokens.input + tokens.output, "token") : costIncomplete && "cost unknown";
  const spent = costUsd === undefined || (costUsd === 0 && costIncomplete) ? used : formatCost(costUsd, costIncomplete);
  return [bars.length > 0 && formatDuration(span), spent].filter(Boolean).join(" · ");
}

/** `now` ends what is still going. By default that is the last moment that the graph knows of. */
export function layoutTimeline({ lanes, nodes, edges }: WorkflowGraph, now?: number): TimelineLayout {
  const working = nodes.filter(({ opens, spans }) => !opens && spans && spans.length > 0);
  const spans = working.flatMap((node) => node.spans ?? []);
  const startedAt = spans.reduce((first, span) => Math.min(first, span.startedAt), spans[0]?.startedAt ?? 0);
  const endedAt = spans.reduce((last, span) => Math.max(last, span.endedAt ?? now ?? span.startedAt), startedAt);
  const pauses = pausesIn(working, startedAt, endedAt);
  const barsOf = (node: GraphNode): Bar[] =>
    (node.spans ?? []).map((span) => ({
      node,
      span,
      start: placeOf(span.startedAt, startedAt, pauses),
      end: placeOf(span.endedAt ?? endedAt, startedAt, pauses),
      endedAt: span.endedAt ?? endedAt,
    }));

  const byLane = Map.groupBy(working, ({ lane }) => lane);
  const [main, ...others] = lanes;
  // In a damaged transcript, a subagent can have the id of the main lane.
  const branches = Map.groupBy(
    others.filter(({ id }) => id !== main?.id),
    ({ parent }) => parent ?? main?.id,
  );
  const tracks: Track[] = [];
  const stack = main ? [{ lane: main, depth: 0 }] : [];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { lane, depth } = next;
    const bars = byLane.get(lane.id)?.flatMap(barsOf) ?? [];
    if (bars.length > 0 || lane === main) tracks.push({ lane, depth, bars, summary: summaryOf(lane, bars) });
    for (const branch of branches.get(lane.id)?.toReversed() ?? []) stack.push({ lane: branch, depth: depth + 1 });
  }

  const places = new Map(tracks.map(({ lane }, place) => [lane.id, place]));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const connectors = edges.flatMap((edge): Connector[] => {
    const [source, target] = [byId.get(edge.from), byId.get(edge.to)];
    const [from, to] = [places.get(source?.lane ?? ""), places.get(target?.lane ?? "")];
    const [left, reached] = [source && barsOf(source).at(-1), target && barsOf(target)[0]];
    if (edge.kind === "data" || from === undefined || to === undefined || from === to || !left || !reached) return [];
    return [
      { edge, from: { track: from, at: Math.min(left.end, reached.start) }, to: { track: to, at: reached.start } },
    ];
  });
  return { startedAt, durationMs: Math.max(1, placeOf(endedAt, startedAt, pauses)), tracks, connectors, pauses };
}

/** Bars too close to be told apart, drawn as the first of them up to the end of the last. */
export interface Cluster extends Bar {
  count: number;
}

/** The bars that show from `start` to `end`. Like ones that together are no longer than `grain` become one. */
export function barsBetween(bars: Bar[], start: number, end: number, grain: number): Cluster[] {
  const clusters: Cluster[] = [];
  for (const bar of bars) {
    if (bar.end < start || bar.start > end) continue;
    const last = clusters.at(-1);
    const isLike = last?.span.status === bar.span.status && last.node.critical === bar.node.critical;
    if (last && isLike && last.start <= bar.start && bar.end - last.start <= grain) {
      last.end = Math.max(last.end, bar.end);
      last.endedAt = Math.max(last.endedAt, bar.endedAt);
      last.count++;
    } else clusters.push({ ...bar, count: 1 });
  }
  return clusters;
}

const TICK_STEPS = [
  1,
  2,
  5,
  10,
  20,
  50,
  100,
  200,
  500,
  ...[1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200].map((s) => s * 1000),
];
const DAY_MS = 86_400_000;

/** At most `count` round times, between two places on the timeline. */
export function ticksBetween(
  from: number,
  to: number,
  count: number,
  pauses: Pause[],
): { at: number; label: string }[] {
  const [start, end] = [readingAt(from, pauses), readingAt(to, pauses)];
  const least = (to - from) / Math.max(1, count - 1);
  const step = TICK_STEPS.find((ms) => ms >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS;
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.max(0, Math.floor(end / step) - first + 1) }, (_, index) => {
    const reading = (first + index) * step;
    return { at: placeOfReading(reading, pauses), label: reading === 0 ? "0" : formatDuration(reading) };
  }).filter(({ at }) => at >= from);
}
