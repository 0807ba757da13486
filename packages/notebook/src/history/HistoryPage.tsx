import "./history.css";
import { RUN_ORIGINS, RUN_STATUSES } from "@lanebook/engine";
import { Columns2, History } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { api, unwrap } from "../api/index.ts";
import { navigate, useQuery } from "../app/router.ts";
import { usePipelines } from "../files/index.ts";
import { trackedRun } from "../runs/tracked.ts";
import { STATUS_WORDS } from "../runs/wording.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Input, Select } from "../ui/Field.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { type Picked, RunTable } from "./RunTable.tsx";
import { compareUrl, hereWith, historyUrl } from "./urls.ts";
import { useHistory } from "./useHistory.ts";
import { ORIGIN_WORDS } from "./wording.ts";

const PAGE_SIZE = 25;

/** Its filters and its page are in the address, so that Back returns to them from a run. */
export default function HistoryPage(): ReactNode {
  const [file, search, askedStatus, askedOrigin] = [
    useQuery("file"),
    useQuery("search"),
    useQuery("status"),
    useQuery("origin"),
  ];
  const status = RUN_STATUSES.find((each) => each === askedStatus);
  const origin = RUN_ORIGINS.find((each) => each === askedOrigin);
  /** Where each page after the first starts, up to this one. */
  const cursors = useQuery("before")?.split(".") ?? [];
  const before = cursors.at(-1);
  const { answer, error } = useHistory(
    useCallback(
      () => unwrap(api.history.runs.$get({ query: { file, status, origin, search, before, limit: `${PAGE_SIZE}` } })),
      [file, status, origin, search, before],
    ),
  );
  const given = trackedRun(useQuery("compare"))?.state;
  const [picked, setPicked] = useState<Picked[]>(
    given ? [{ id: given.id, startedAt: given.sittings[0]?.startedAt ?? 0 }] : [],
  );
  const [older, newer] = picked.toSorted((a, b) => a.startedAt - b.startedAt);
  const listed = usePipelines((state) => state.listed) ?? [];
  const files = new Set([...listed.map(({ path }) => path), ...(file ? [file] : [])]);
  const isFiltered = Boolean(file ?? status ?? origin ?? search ?? before);
  const turnTo = (next: (string | number | undefined)[]): void => navigate(hereWith({ before: next.join(".") }));

  return (
    <div className="page-column wide">
      <header className="page-header">
        <h1>History</h1>
        <span className="spacer" />
        {!newer && <span className="muted page-hint">{older ? "Tick one more run" : "Tick two runs"}</span>}
        <Button
          icon={Columns2}
          disabled={!newer}
          onClick={() => older && newer && navigate(compareUrl(older.id, newer.id))}
        >
          Compare
        </Button>
      </header>
      <div className="history-filters" role="search">
        <Filter
          name="file"
          label="Pipeline"
          any="All pipelines"
          value={file}
          choices={[...files].map((path) => [path, path])}
        />
        <Filter
          name="status"
          label="Status"
          any="Any status"
          value={status}
          choices={RUN_STATUSES.map((each) => [each, STATUS_WORDS[each]])}
        />
        <Filter
          name="origin"
          label="Started by"
          any="Any origin"
          value={origin}
          choices={Object.entries(ORIGIN_WORDS)}
        />
        <Input
          type="search"
          aria-label="Search"
          placeholder="Input or run id"
          value={search ?? ""}
          onChange={({ target }) => filterBy("search", target.value)}
        />
      </div>
      {error && <EmptyState title="Cannot list the runs">{error.message}</EmptyState>}
      {!answer && !error && <Spinner />}
      {answer?.runs.length === 0 && (
        <EmptyState
          icon={History}
          title={isFiltered ? "No run matches" : "Nothing has run yet"}
          actions={isFiltered && <Button onClick={() => navigate(historyUrl())}>Show all runs</Button>}
        >
          {!isFiltered &&
            "Every run of this project is kept here, whether the notebook, a terminal or a trigger started it."}
        </EmptyState>
      )}
      {answer && answer.runs.length > 0 && <RunTable runs={answer.runs} picked={picked} onPick={setPicked} />}
      {(before ?? answer?.next) !== undefined && (
        <nav className="history-pages" aria-label="Pages">
          <Button disabled={before === undefined} onClick={() => turnTo(cursors.slice(0, -1))}>
            Newer
          </Button>
          <span className="muted">Page {cursors.length + 1}</span>
          <Button
            disabled={answer?.next === undefined || `${answer.next}` === before}
            onClick={() => turnTo([...cursors, answer?.next])}
          >
            Older
          </Button>
        </nav>
      )}
    </div>
  );
}

function filterBy(name: string, value: string): void {
  navigate(hereWith({ [name]: value, before: undefined }), { replace: true });
}

interface FilterProps {
  name: string;
  label: string;
  /** The choice that filters nothing. */
  any: string;
  value?: string;
  choices: [value: string, text: string][];
}

function Filter({ name, label, any, value = "", choices }: FilterProps): ReactNode {
  return (
    <Select aria-label={label} value={value} onChange={({ target }) => filterBy(name, target.value)}>
      <option value="">{any}</option>
      {choices.map(([choice, text]) => (
        <option key={choice} value={choice}>
          {text}
        </option>
      ))}
    </Select>
  );
}
