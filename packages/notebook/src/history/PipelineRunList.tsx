import { costIfAny } from "@lanebook/engine";
import { type ReactNode, useCallback, useMemo } from "react";
import { api, unwrap } from "../api/index.ts";
import { Link } from "../app/Link.tsx";
import { navigate, useDocumentPath, usePathname } from "../app/router.ts";
import { useCommands } from "../commands/registry.ts";
import { useRun } from "../runs/tracked.ts";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { historyUrl, runIdAt, runUrl } from "./urls.ts";
import { useHistory } from "./useHistory.ts";
import { formatWhen } from "./wording.ts";

const LISTED = 5;

/** The sidebar's latest runs of the pipeline that is on screen, as its document or as one of its runs. */
export function PipelineRunList(): ReactNode {
  const opened = useRun(runIdAt(usePathname()));
  const file = useDocumentPath() ?? opened?.file;
  return file !== undefined && <LatestRuns key={file} file={file} />;
}

function LatestRuns({ file }: { file: string }): ReactNode {
  const { answer } = useHistory(
    useCallback(() => unwrap(api.history.runs.$get({ query: { file, limit: String(LISTED) } })), [file]),
  );
  const last = answer?.runs[0]?.id;
  useCommands(
    useMemo(() => {
      const go = (id: string, title: string, url: string) => ({ id, title, group: "Go to", run: () => navigate(url) });
      if (last === undefined) return [];
      return [
        go("history.last", "Open this pipeline's last run", runUrl(last)),
        go("history.pipeline", "List this pipeline's runs", historyUrl({ file })),
      ];
    }, [file, last]),
  );
  if (!answer?.runs.length) return null;
  return (
    <section aria-label="Runs of this pipeline">
      <h2 className="sidebar-heading">Runs of this pipeline</h2>
      {answer.runs.map((run) => (
        <Link key={run.id} className="sidebar-item" href={runUrl(run.id)} title={`Run ${run.id}`}>
          <StatusIcon status={run.status} size={14} />
          <span className="truncate spacer">{run.status === "running" ? "Now" : formatWhen(run.startedAt)}</span>
          <span className="run-figures">{costIfAny(run).replace("at least ", "≥")}</span>
        </Link>
      ))}
      {answer.next !== undefined && (
        <Link className="sidebar-item muted" href={historyUrl({ file })}>
          All runs…
        </Link>
      )}
    </section>
  );
}
