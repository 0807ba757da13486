import "../history.css";
import "./run.css";
import { type ReactNode, useDeferredValue, useEffect, useMemo, useState } from "react";
import { navigate, usePathname, useQuery } from "../../app/router.ts";
import type { TrackedRun } from "../../runs/tracked.ts";
import { loadableComponent } from "../../ui/loadable.tsx";
import { hereWith, runIdAt } from "../urls.ts";
import { useOpenedRun } from "../useOpenedRun.tsx";
import { RunDocument } from "./RunDocument.tsx";
import { RunHeader } from "./RunHeader.tsx";
import { Scrubber } from "./Scrubber.tsx";
import { StepTabs } from "./StepTabs.tsx";
import { TabList } from "./TabList.tsx";

const RunLanes = loadableComponent(async () => (await import("./RunLanes.tsx")).RunLanes);

const VIEWS = {
  document: { label: "Document", View: RunDocument },
  steps: { label: "Steps", View: StepTabs },
  swimlanes: { label: "Swimlanes", View: RunLanes },
  source: { label: "Source", View: RunSource },
};

/** Browsers limit how often the address may change. */
const ADDRESS_PAUSE_MS = 300;

export default function RunPage(): ReactNode {
  const { run, instead } = useOpenedRun(runIdAt(usePathname()));
  return run ? <OpenedRun run={run} /> : instead;
}

function OpenedRun({ run }: { run: TrackedRun }): ReactNode {
  const asked = useQuery("view");
  const [view, { label, View }] = Object.entries(VIEWS).find(([name]) => name === asked) ?? [
    "document",
    VIEWS.document,
  ];
  /** The event that it is rewound to. With none, it follows the run to its end. */
  const [seq, setSeq] = useState<number | undefined>(Math.trunc(Math.abs(Number(useQuery("event")))) || undefined);
  useEffect(() => {
    const timer = setTimeout(() => navigate(hereWith({ event: seq?.toString() }), { replace: true }), ADDRESS_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [seq]);
  const settled = useDeferredValue(seq);
  const shown = useMemo(() => (settled === undefined ? run : run.rewoundTo(settled)), [run, settled]);
  return (
    <div className="run-page">
      <RunHeader run={run} onAct={() => setSeq(undefined)} />
      <div className="run-bar">
        <TabList
          label="Views"
          items={Object.entries(VIEWS).map(([id, each]) => ({ id, content: each.label }))}
          chosen={view}
          onChoose={(id) => navigate(hereWith({ view: id }), { replace: true })}
        />
        <Scrubber run={run} seq={seq} onMove={setSeq} />
      </div>
      <div className="run-view" role="tabpanel" aria-label={label}>
        <View run={shown} />
      </div>
    </div>
  );
}

function RunSource({ run: { state } }: { run: TrackedRun }): ReactNode {
  return (
    <div className="run-sources" tabIndex={0}>
      {Object.entries(state.sources).map(([path, source]) => (
        <section key={path}>
          <h2>{path.replace(`${state.project}/`, "")}</h2>
          <pre>{source}</pre>
        </section>
      ))}
    </div>
  );
}
