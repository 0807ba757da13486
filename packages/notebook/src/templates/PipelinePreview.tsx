import "../ui/library.css";
import { parsePipeline } from "@lanebook/document";
import { buildWorkflowGraph } from "@lanebook/lanes";
import { type ReactNode, useMemo, useState } from "react";
import { FlowView } from "../graph/index.ts";
import { Button } from "../ui/Button.tsx";

const VIEWS = ["Graph", "Source"] as const;
const never = (): boolean => false;

/** A pipeline that has no file yet, to look at only. */
export function PipelinePreview({ source, first }: { source: string; first?: (typeof VIEWS)[number] }): ReactNode {
  const [view, setView] = useState(first ?? "Graph");
  const graph = useMemo(() => buildWorkflowGraph({ pipeline: parsePipeline(source) }), [source]);
  return (
    <section className="pipeline-preview" aria-label="Preview">
      <header>
        {VIEWS.map((name) => (
          <Button key={name} variant="ghost" small aria-pressed={view === name} onClick={() => setView(name)}>
            {name}
          </Button>
        ))}
      </header>
      {view === "Graph" ? (
        <FlowView graph={graph} isSelected={never} onPick={never} />
      ) : (
        <pre tabIndex={0}>{source}</pre>
      )}
    </section>
  );
}
