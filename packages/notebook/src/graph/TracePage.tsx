import type { WorkflowGraph } from "@lanebook/lanes";
import { Workflow } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { api, unwrap } from "../api/index.ts";
import { usePathname } from "../app/router.ts";
import { Banner } from "../ui/Banner.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { Swimlanes } from "./Swimlanes.tsx";

// Asked for as this file loads, so that the kernel reads it while the page is first drawn.
const answer = unwrap(api.graph.transcript.$get()).catch((error: Error) => error);

/** The transcript that `lanebook trace --open` named. */
export default function TracePage(): ReactNode {
  const firstView = usePathname().endsWith("/flow") ? "flow" : "timeline";
  const [trace, setTrace] = useState<{ name: string; graph: WorkflowGraph } | Error>();
  useEffect(() => void answer.then(setTrace), []);
  if (!trace) return <Spinner />;
  if (trace instanceof Error) {
    return (
      <EmptyState icon={Workflow} title="No transcript to show">
        {trace.message}. Open one with <code>lanebook trace FILE --open</code>.
      </EmptyState>
    );
  }
  const { name, graph } = trace;
  const [warning, ...others] = graph.warnings;
  return (
    <>
      {warning && (
        <Banner tone="warning">
          <span title={others.join("\n")}>
            {warning}
            {others.length > 0 && `, and ${others.length} more like it`}
          </span>
        </Banner>
      )}
      <Swimlanes graph={graph} name={name.replace(/\.jsonl$/, "")} firstView={firstView} />
    </>
  );
}
