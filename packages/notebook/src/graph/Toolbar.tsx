import "./graph.css";
import { renderWorkflowMermaid, renderWorkflowSVG, type View, type WorkflowGraph } from "@lanebook/lanes";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/Button.tsx";
import { download } from "../ui/download.ts";
import { MenuPopup } from "../ui/Menu.tsx";

/** What the toolbar can ask of either view. */
export interface ViewHandle {
  fit(): void;
}

interface ToolbarProps {
  view: View;
  onView: (view: View) => void;
  onFit: () => void;
  /** What Export saves, and the stem of the file's name. */
  graph: WorkflowGraph | undefined;
  name: string;
  children?: ReactNode;
}

const VIEWS = { flow: "Flow", timeline: "Timeline" } as const;

export function Toolbar({ view, onView, onFit, graph, name, children }: ToolbarProps): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement>();
  return (
    <header className="graph-toolbar">
      {(["flow", "timeline"] as const).map((each) => (
        <Button key={each} small variant="ghost" aria-pressed={view === each} onClick={() => onView(each)}>
          {VIEWS[each]}
        </Button>
      ))}
      <span className="spacer" />
      {children}
      <Button small variant="ghost" onClick={onFit}>
        Fit
      </Button>
      <Button
        small
        variant="ghost"
        aria-haspopup="menu"
        aria-expanded={Boolean(anchor)}
        disabled={!graph}
        onClick={(event) => setAnchor(event.currentTarget)}
      >
        Export
      </Button>
      {anchor && graph && (
        <MenuPopup
          anchor={anchor}
          label="Export"
          onClose={() => setAnchor(undefined)}
          items={[
            { label: "SVG", run: () => download(`${name}.svg`, "image/svg+xml", renderWorkflowSVG(graph, view)) },
            { label: "Mermaid", run: () => download(`${name}.mmd`, "text/plain", renderWorkflowMermaid(graph)) },
            { label: "JSON", run: () => download(`${name}.json`, "application/json", JSON.stringify(graph, null, 2)) },
          ]}
        />
      )}
    </header>
  );
}
