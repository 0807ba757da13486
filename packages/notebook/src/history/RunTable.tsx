import { costIfAny, describeRequest, formatDuration } from "@lanebook/engine";
import type { ProjectRun } from "@lanebook/kernel/server";
import type { ReactNode } from "react";
import { Link } from "../app/Link.tsx";
import { nameOf } from "../files/pipelines.ts";
import { sentence, STATUS_WORDS } from "../runs/wording.ts";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { runUrl } from "./urls.ts";
import { formatWhen, ORIGIN_WORDS } from "./wording.ts";

export type Picked = Pick<ProjectRun, "id" | "startedAt">;

interface RunTableProps {
  runs: ProjectRun[];
  /** The runs to compare. A third takes the place of the second. */
  picked: Picked[];
  onPick: (picked: Picked[]) => void;
}

export function RunTable({ runs, picked, onPick }: RunTableProps): ReactNode {
  return (
    <table className="data-table run-table" aria-label="Runs">
      <thead>
        <tr>
          <th aria-label="Compare" />
          <th>Run</th>
          <th>Pipeline</th>
          <th>Started</th>
          <th className="optional">By</th>
          <th className="amount">Time</th>
          <th className="amount">Cost</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => {
          const others = picked.filter(({ id }) => id !== run.id);
          const request = [run.standIn && (run.standIn === "stub" ? "stubbed" : "replayed"), ...describeRequest(run)];
          const about = [...request, run.reason].filter(Boolean).join(" · ");
          return (
            <tr key={run.id} data-run={run.id} data-status={run.status}>
              <td>
                <input
                  type="checkbox"
                  aria-label={`Compare run ${run.id}`}
                  checked={others.length < picked.length}
                  onChange={({ target }) => onPick(target.checked ? [...others.slice(0, 1), run] : others)}
                />
              </td>
              <td>
                <Link
                  className="row-link"
                  href={runUrl(run.id)}
                  title={run.reason ? sentence(run.reason) : STATUS_WORDS[run.status]}
                >
                  <StatusIcon status={run.status} size={14} />
                  <code>{run.id}</code>
                </Link>
              </td>
              <td className="fill" title={`${run.file}\n${about}`}>
                <strong>{nameOf(run.file)}</strong> <span className="muted">{about}</span>
              </td>
              <td>{formatWhen(run.startedAt)}</td>
              <td className="optional muted">{ORIGIN_WORDS[run.origin]}</td>
              <td className="amount">{formatDuration(run.durationMs)}</td>
              <td className="amount">{costIfAny(run)}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
