import { type Attempt, type CellStatus, formatCost, shownResult } from "@lanebook/engine";
import type { ReactNode } from "react";
import type { InstanceProps } from "../runs/Figures.tsx";
import { sentence } from "../runs/wording.ts";
import { classes } from "../ui/classes.ts";

const TONES: Partial<Record<CellStatus, string>> = {
  failed: "error",
  interrupted: "warning",
  cancelled: "warning",
  waiting: "warning",
  running: "warning",
};

interface NotesProps extends InstanceProps {
  attempt?: Attempt;
  /** The attempt is not the last, so its own end is told rather than the instance's. */
  earlier?: boolean;
}

/** Why an instance ended as it did, and whatever it was warned of. */
export function Notes({ run, instance, attempt, earlier }: NotesProps): ReactNode {
  const { status, reason } = earlier && attempt ? attempt : instance;
  const savedUsd = shownResult(instance)?.cached?.savedUsd;
  const notices = run.state.notices.filter(({ key }) => key === instance.key).map(({ message }) => message);
  // Why a cell did not run is in its heading's tooltip, or a long pipeline would repeat it under every cell.
  const isTold = reason && !(attempt === undefined && ["skipped", "blocked", "cancelled"].includes(status));
  return (
    <>
      {attempt?.warnings.map((warning, index) => (
        <div key={index} className="output-note warning">
          {sentence(warning)}
        </div>
      ))}
      {isTold && <div className={classes("output-note", TONES[status])}>{sentence(reason.message)}</div>}
      {notices.map((notice, index) => (
        <div key={index} className="output-note">
          {sentence(notice)}
        </div>
      ))}
      {savedUsd ? <div className="output-note">From the cache, which saved {formatCost(savedUsd)}</div> : null}
    </>
  );
}
