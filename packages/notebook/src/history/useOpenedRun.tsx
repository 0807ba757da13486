import { History } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { api, ApiError, unwrap } from "../api/index.ts";
import { Link } from "../app/Link.tsx";
import { type TrackedRun, useRun } from "../runs/tracked.ts";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { historyUrl } from "./urls.ts";
import { useHistory } from "./useHistory.ts";

/** The run that an address names, or what to show `instead` while it loads or if there is none. */
export function useOpenedRun(id = "-"): { run?: TrackedRun; instead: ReactNode } {
  const run = useRun(id);
  const { error } = useHistory(useCallback(() => unwrap(api.history.runs[":run"].$get({ param: { run: id } })), [id]));
  if (!error) return { run, instead: <Spinner /> };
  const back = (
    <Link className="button" href={historyUrl()}>
      Show the history
    </Link>
  );
  return {
    instead: (
      <EmptyState icon={History} title="Cannot open the run" actions={back}>
        {error.message}.{error instanceof ApiError && error.status === 404 && " It may have been pruned."}
      </EmptyState>
    ),
  };
}
