import { formatCount } from "@lanebook/engine";
import type { ReactNode } from "react";
import { useStore } from "zustand";
import { SEVERITIES } from "../cells/Problems.tsx";
import type { OpenDocument } from "../document/store.ts";
import { openOverlay } from "./overlay.ts";

export function ProblemCount({ doc }: { doc: OpenDocument }): ReactNode {
  const count = useStore(doc, ({ problems }) => problems.length);
  const severity = useStore(doc, ({ problems }) =>
    problems.some((each) => each.severity === "error") ? "error" : "warning",
  );
  if (count === 0) return <span className="status-item">No problems</span>;
  const { icon: Icon, color } = SEVERITIES[severity];
  return (
    <button type="button" className="status-item" style={{ color }} onClick={() => openOverlay({ type: "problems" })}>
      <Icon size={13} aria-hidden />
      {formatCount(count, "problem")}
    </button>
  );
}
