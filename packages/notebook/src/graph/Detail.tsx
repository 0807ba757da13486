import { formatCost, formatCount, formatDuration } from "@lanebook/engine";
import type { GraphNode } from "@lanebook/lanes";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../ui/Button.tsx";
import { StatusIcon } from "../ui/StatusIcon.tsx";

function factsOf({ kind, detail, spans = [], costUsd, costIncomplete, tokens, worker, critical }: GraphNode): string {
  const waitedMs = spans
    .filter((span) => span.kind === "wait")
    .reduce((sum, { startedAt, endedAt = startedAt }) => sum + endedAt - startedAt, 0);
  const facts = [
    detail,
    // A cell's detail holds its cost already.
    (kind === "turn" || kind === "subagent") && costUsd !== undefined && formatCost(costUsd, costIncomplete),
    tokens && `${formatCount(tokens.input, "token")} in, ${tokens.output.toLocaleString("en")} out`,
    waitedMs > 0 && `waited ${formatDuration(waitedMs)} for a person`,
    worker && `on ${worker}`,
    critical && "on the critical path",
  ];
  return facts.filter(Boolean).join(" · ");
}

interface DetailProps {
  node: GraphNode;
  onClose: () => void;
  /** Its output. */
  children?: ReactNode;
}

/** The pane under a view, for the step that was clicked. */
export function Detail({ node, onClose, children }: DetailProps): ReactNode {
  return (
    <section className="graph-detail" aria-label="Step">
      <header>
        {node.status && <StatusIcon status={node.status} size={14} />}
        <strong className="truncate">{node.title}</strong>
        <span className="spacer" />
        <IconButton icon={X} label="Close the step" onClick={onClose} />
      </header>
      <p className="muted">{factsOf(node)}</p>
      {node.text && <p className="graph-detail-text">{node.text}</p>}
      {children && <div className="fold-body">{children}</div>}
    </section>
  );
}
