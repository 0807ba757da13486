import type { ReactNode } from "react";
import { findCommand, runCommand } from "../../commands/registry.ts";
import { useDocumentState } from "../../document/context.ts";
import { Button } from "../../ui/Button.tsx";
import { isHalfTyped, UNSETTLED } from "../settled.ts";

const ACTIONS = {
  "graph.add": "Add next",
  "graph.connect": "Connect",
  "graph.edges": "Edges",
  "cell.options": "Options",
};

/** What can be done to the selection. */
export function SelectionBar({ count }: { count: number }): ReactNode {
  const shown = Object.entries(count > 1 ? { "graph.group": "Group as parallel" } : count === 1 ? ACTIONS : {});
  const hasEdges = useDocumentState(() => findCommand("graph.edges")?.enabled?.() ?? true);
  if (useDocumentState(({ pipeline }) => isHalfTyped(pipeline)))
    return (
      <div className="builder-actions">
        <span>{UNSETTLED}</span>
      </div>
    );
  return (
    <div className="builder-actions">
      {count === 0 && <span className="truncate">Drag a kind onto a cell, an edge or the background</span>}
      {count > 1 && <span>{count} cells</span>}
      {shown.map(([id, label]) => (
        <Button
          key={id}
          small
          variant="ghost"
          title={`${findCommand(id)?.title} (${findCommand(id)?.keys?.[0]})`}
          disabled={id === "graph.edges" && !hasEdges}
          onClick={() => runCommand(id)}
        >
          {label}
        </Button>
      ))}
    </div>
  );
}
