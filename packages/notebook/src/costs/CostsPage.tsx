import "../history/history.css";
import "./costs.css";
import { formatCost, formatCount } from "@lanebook/engine";
import type { SpendReport } from "@lanebook/kernel";
import { CircleDollarSign } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { api, unwrap } from "../api/index.ts";
import { Link } from "../app/Link.tsx";
import { navigate, useQuery } from "../app/router.ts";
import { nameOf } from "../files/pipelines.ts";
import { hereWith, historyUrl } from "../history/urls.ts";
import { useHistory } from "../history/useHistory.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { isMonth, periodsOf } from "./periods.ts";
import { colourAt, SpendChart } from "./SpendChart.tsx";

const RANGES = { "7": "7 days", "30": "30 days", "90": "90 days", all: "All time" };

type Spent = Pick<SpendReport, "costUsd" | "incomplete">;

const amount = ({ costUsd, incomplete }: Spent): string => formatCost(costUsd, incomplete);
const isSpent = ({ costUsd, incomplete }: Spent): boolean => costUsd > 0 || incomplete;

async function readSpend(range: string) {
  const days = range === "all" ? undefined : range;
  return { ...(await unwrap(api.history.spend.$get({ query: { days } }))), dayCount: Number(days) || undefined };
}

export default function CostsPage(): ReactNode {
  const asked = useQuery("days") ?? "";
  const range = Object.hasOwn(RANGES, asked) ? asked : "30";
  const { answer, error } = useHistory(useCallback(() => readSpend(range), [range]));
  return (
    <div className="page-column wide">
      <header className="page-header">
        <h1>Costs</h1>
        <div className="cost-ranges" role="group" aria-label="Period">
          {Object.entries(RANGES).map(([days, label]) => (
            <Button
              key={days}
              variant="ghost"
              aria-pressed={days === range}
              onClick={() => navigate(hereWith({ days }), { replace: true })}
            >
              {label}
            </Button>
          ))}
        </div>
      </header>
      {error && <EmptyState title="Cannot read the costs">{error.message}</EmptyState>}
      {answer ? <Dashboard spend={answer} /> : !error && <Spinner />}
    </div>
  );
}

function Dashboard({ spend }: { spend: Awaited<ReturnType<typeof readSpend>> }): ReactNode {
  const { days, dayCount, models, pipelines, cells, savedUsd, cacheHits, incomplete } = spend;
  if (!isSpent(spend) && cacheHits === 0) {
    return (
      <EmptyState
        icon={CircleDollarSign}
        title={dayCount ? `Nothing was spent in the last ${dayCount} days` : "Nothing has been spent"}
      >
        What this project's AI cells cost on this machine is counted here.
      </EmptyState>
    );
  }
  const periods = periodsOf(days, dayCount);
  const tokens = (side: "inputTokens" | "outputTokens"): number => models.reduce((sum, model) => sum + model[side], 0);
  const saving = (row: { savedUsd: number }): string | false => row.savedUsd > 0 && `saved ${formatCost(row.savedUsd)}`;
  return (
    <>
      <div className="cost-totals">
        <Total name="Total" value={amount(spend)}>
          {incomplete ? "A price is unknown, or a cell was cut short" : `on ${formatCount(days.length, "day")}`}
        </Total>
        <Total
          name="Saved by the cache"
          value={savedUsd === 0 && cacheHits > 0 ? "no known cost" : formatCost(savedUsd)}
        >
          {formatCount(cacheHits, "cache hit")}
        </Total>
        <Total name="Tokens" value={compact(tokens("inputTokens") + tokens("outputTokens"))}>
          {compact(tokens("inputTokens"))} in, {compact(tokens("outputTokens"))} out
        </Total>
      </div>
      <div className="section-heading">
        <h2>{periods.some(isMonth) ? "By month" : "By day"}</h2>
      </div>
      <SpendChart periods={periods} models={models.map(({ model }) => model)} />
      <Ranking
        title="By model"
        rows={models.map((row, rank) => ({
          ...row,
          id: row.model,
          name: row.model,
          note: `${compact(row.inputTokens)} in, ${compact(row.outputTokens)} out`,
          colour: colourAt(rank),
        }))}
      />
      <div className="cost-rankings">
        <Ranking
          title="Top pipelines"
          rows={pipelines
            .filter((row) => isSpent(row) || row.savedUsd > 0)
            .map((row) => ({ ...row, id: row.file, name: nameOf(row.file), note: saving(row) }))}
        />
        <Ranking
          title="Top cells"
          rows={cells
            .filter((row) => isSpent(row) || row.savedUsd > 0)
            .map((row) => ({
              ...row,
              id: `${row.file}#${row.address}`,
              name: row.address,
              note: [nameOf(row.file), saving(row)].filter(Boolean).join(" · "),
            }))}
        />
      </div>
    </>
  );
}

const compact = (count: number): string => count.toLocaleString("en", { notation: "compact" });

function Total({ name, value, children }: { name: string; value: string; children: ReactNode }): ReactNode {
  return (
    <div role="group" aria-label={name}>
      <div className="muted">{name}</div>
      <div className="cost-total">{value}</div>
      <div className="muted">{children}</div>
    </div>
  );
}

interface Ranked extends Spent {
  id: string;
  name: string;
  note?: string | false;
  colour?: string;
  /** The pipeline whose runs the row leads to. */
  file?: string;
}

/** Bars against the first, which is the largest. */
function Ranking({ title, rows }: { title: string; rows: Ranked[] }): ReactNode {
  const most = rows[0]?.costUsd || 1;
  if (rows.length === 0) return null;
  return (
    <section aria-label={title}>
      <div className="section-heading">
        <h2>{title}</h2>
      </div>
      <ol className="ranking">
        {rows.map(({ id, name, note, colour, file, ...spent }) => (
          <li key={id}>
            <span className="truncate" title={id}>
              {file ? <Link href={historyUrl({ file })}>{name}</Link> : name} <span className="muted">{note}</span>
            </span>
            <span>{amount(spent)}</span>
            <span className="ranking-track" aria-hidden>
              <i style={{ width: `${(100 * spent.costUsd) / most}%`, background: colour }} />
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}
