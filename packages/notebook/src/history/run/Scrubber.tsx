import { formatDuration, runDurationMs } from "@lanebook/engine";
import { ChevronLast, ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { TrackedRun } from "../../runs/tracked.ts";
import { IconButton } from "../../ui/Button.tsx";
import { milestoneAt, milestoneBeside } from "./moments.ts";

interface ScrubberProps {
  run: TrackedRun;
  /** The event that the run is rewound to, if it is. */
  seq?: number;
  onMove: (seq: number | undefined) => void;
}

/** Moves by events rather than by seconds, so that a night spent waiting for an approval takes no room. */
export function Scrubber({ run: { events, state }, seq, onMove }: ScrubberProps): ReactNode {
  const position = Math.min(seq ?? Infinity, state.seq);
  const isRewound = position < state.seq;
  const move = (to = Infinity): void => onMove(to < state.seq ? to : undefined);
  const at = events[position - 1]?.at ?? state.updatedAt;
  const sittings = state.sittings
    .filter(({ startedAt }) => startedAt <= at)
    .map(({ startedAt, endedAt = at }) => ({ startedAt, endedAt: Math.min(endedAt, at) }));
  const latest = milestoneBeside(events, position + 1, -1);
  const moment = `${formatDuration(runDurationMs({ ...state, sittings }))} · ${latest ? milestoneAt(latest) : ""}`;
  return (
    <div className="scrubber" data-rewound={isRewound || undefined} data-own-keys>
      <IconButton
        icon={ChevronLeft}
        label="Earlier"
        disabled={position <= 1}
        onClick={() => move(milestoneBeside(events, position, -1)?.seq)}
      />
      <input
        type="range"
        aria-label="Moment in the run"
        aria-valuetext={moment}
        min={1}
        max={state.seq}
        value={position}
        onChange={({ target }) => move(target.valueAsNumber)}
      />
      <IconButton
        icon={ChevronRight}
        label="Later"
        disabled={!isRewound}
        onClick={() => move(milestoneBeside(events, position, 1)?.seq)}
      />
      <IconButton icon={ChevronLast} label="Latest" disabled={!isRewound} onClick={() => move()} />
      <span className="scrubber-moment truncate" title={`${moment}\n${new Date(at).toLocaleString()}`}>
        {moment}
      </span>
    </div>
  );
}
