import type { CellStatus, RunStatus } from "@lanebook/engine";
import type { ReactNode } from "react";

type Status = CellStatus | RunStatus;

const RING = "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3";

/** Each status has a shape of its own, so that colour is never the only sign. */
const SHAPES: Record<Status, { path: string; filled?: boolean }> = {
  pending: { path: RING },
  running: { path: "M8 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8", filled: true },
  waiting: { path: "M8 3.5 12.5 8 8 12.5 3.5 8z", filled: true },
  succeeded: { path: "m3.5 8.5 3 3 6-7" },
  failed: { path: "m4 4 8 8m0-8-8 8" },
  "over-budget": { path: "M8 3v6m0 3.5v.5" },
  skipped: { path: "m3.5 4.5 3.5 3.5-3.5 3.5m5.5-7 3.5 3.5-3.5 3.5" },
  blocked: { path: `${RING}M4.5 4.5l7 7` },
  cancelled: { path: "M4.5 4.5h7v7h-7z", filled: true },
  interrupted: { path: "M9 2.5 4.5 8.5h3L7 13.5l4.5-6h-3z" },
};

export function StatusIcon({ status, size = 15 }: { status: Status; size?: number }): ReactNode {
  const { path, filled } = SHAPES[status];
  return (
    <svg
      className={`status-icon ${status}`}
      width={size}
      height={size}
      viewBox="0 0 16 16"
      role="img"
      aria-label={status}
      fill={filled ? "currentColor" : "none"}
      stroke="currentColor"
      strokeWidth={1.6}
      strokeLinecap="round"
      strokeLinejoin="round"
    >
      <path d={path} />
    </svg>
  );
}
