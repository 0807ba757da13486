import { describeRequest, formatCost, formatCount, runDurationMs } from "@lanebook/engine";
import { Columns2, Download, RotateCw, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../api/index.ts";
import { Link } from "../../app/Link.tsx";
import { documentUrl } from "../../app/router.ts";
import { resumeRun, stopRun } from "../../runs/actions.ts";
import { elapsed } from "../../runs/Figures.tsx";
import { canResume } from "../../runs/pipeline-runs.ts";
import type { TrackedRun } from "../../runs/tracked.ts";
import { useNow } from "../../runs/useNow.ts";
import { liveStatus, sentence, STATUS_WORDS } from "../../runs/wording.ts";
import { Button } from "../../ui/Button.tsx";
import { MenuPopup } from "../../ui/Menu.tsx";
import { StatusIcon } from "../../ui/StatusIcon.tsx";
import { historyUrl } from "../urls.ts";
import { formatWhen, ORIGIN_WORDS } from "../wording.ts";

const FORMATS = [
  ["html", "Download as HTML"],
  ["markdown", "Download as markdown"],
] as const;

/** The run as it is now, wherever the views are rewound to. `onAct` hears that the person has moved it on. */
export function RunHeader({ run, onAct }: { run: TrackedRun; onAct: () => void }): ReactNode {
  const { state, file } = run;
  const { id, settings, sittings, costUsd, costIncomplete } = state;
  const going = state.status === "running";
  const now = Math.max(useNow(going), state.updatedAt);
  const status = liveStatus(state);
  const facts = [
    formatWhen(sittings[0]?.startedAt ?? now),
    ORIGIN_WORDS[settings.origin],
    elapsed(runDurationMs(state, now), going),
    (costUsd > 0 && formatCost(costUsd, costIncomplete)) || (costIncomplete && "cost unknown"),
    sittings.length > 1 && `resumed ${formatCount(sittings.length - 1, "time")}`,
    settings.replay ? "replayed" : settings.stubs && "stubbed",
    ...describeRequest({ selection: settings.selection, inputs: {} }),
  ];
  const act = (work: (run: TrackedRun) => Promise<void>) => (): void => {
    onAct();
    void work(run);
  };
  return (
    <header className="run-header">
      <div className="run-heading">
        <h1 className="truncate">
          <Link href={documentUrl(file)} title={`Open ${file} as it is now`}>
            {state.name}
          </Link>{" "}
          <code className="muted">{id}</code>
        </h1>
        <span className="spacer" />
        <Link className="button" href={historyUrl({ file, compare: id })}>
          <Columns2 size={14} aria-hidden />
          Compare…
        </Link>
        <ReportButton run={id} />
        {(going || state.status === "waiting") && (
          <Button icon={Square} onClick={act(stopRun)}>
            {state.stopping ? "Stop now" : "Stop"}
          </Button>
        )}
        {canResume(state) && (
          <Button
            variant="primary"
            icon={RotateCw}
            title="Carry it on, and keep what has finished"
            onClick={act(resumeRun)}
          >
            Resume
          </Button>
        )}
      </div>
      <p className="run-facts">
        <strong data-run-status={status}>
          <StatusIcon status={status} size={14} />
          <span role="status">{STATUS_WORDS[status]}</span>
        </strong>
        {state.reason && <span>{sentence(state.reason.message)}</span>}
        <span className="muted">{facts.filter(Boolean).join(" · ")}</span>
      </p>
    </header>
  );
}

function ReportButton({ run }: { run: string }): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement>();
  const items = FORMATS.map(([format, label]) => {
    const { href } = api.history.runs[":run"].report.$url({ param: { run }, query: { format } });
    return { label, run: () => Object.assign(document.createElement("a"), { href, download: "" }).click() };
  });
  return (
    <>
      <Button
        icon={Download}
        aria-haspopup="menu"
        aria-expanded={Boolean(anchor)}
        onClick={(event) => setAnchor(event.currentTarget)}
      >
        Report
      </Button>
      {anchor && <MenuPopup anchor={anchor} label="Report" items={items} onClose={() => setAnchor(undefined)} />}
    </>
  );
}
