import "./history.css";
import {
  compareRuns,
  costIfAny,
  formatCost,
  formatCount,
  formatDuration,
  runDurationMs,
  timeIfAny,
} from "@lanebook/engine";
import type { CellComparison, CellReport, RunState } from "@lanebook/engine";
import { ArrowLeftRight, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "../app/Link.tsx";
import { navigate, usePathname } from "../app/router.ts";
import { SourceChange } from "../outputs/SourceChange.tsx";
import { TextChange } from "../outputs/TextChange.tsx";
import { sentence, STATUS_WORDS } from "../runs/wording.ts";
import { Button } from "../ui/Button.tsx";
import { classes } from "../ui/classes.ts";
import { Checkbox } from "../ui/Field.tsx";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { compareUrl, runUrl } from "./urls.ts";
import { useOpenedRun } from "./useOpenedRun.tsx";
import { formatWhen } from "./wording.ts";

const ROWS_AT_ONCE = 200;
const OUTPUT_WORDS = { same: "Same", differs: "Differs", unknown: "Too long to tell" };

export default function ComparePage(): ReactNode {
  const [, , first, second] = usePathname().split("/");
  const [before, after] = [useOpenedRun(first), useOpenedRun(second)];
  if (!before.run) return before.instead;
  if (!after.run) return after.instead;
  return <Comparison before={before.run.state} after={after.run.state} />;
}

function Comparison({ before, after }: { before: RunState; after: RunState }): ReactNode {
  const [onlyDifferent, setOnlyDifferent] = useState(false);
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const { sources, values, cells } = compareRuns(before, after);
  const differing = cells.filter(({ differs }) => differs);
  const rows = onlyDifferent ? differing : cells;
  const fact = (name: string, of: (run: RunState) => string): ReactNode => (
    <Fact name={name} before={of(before)} after={of(after)} />
  );
  return (
    <div className="page-column wide comparison">
      <header className="page-header">
        <h1>Two runs</h1>
        <Button icon={ArrowLeftRight} onClick={() => navigate(compareUrl(after.id, before.id), { replace: true })}>
          Swap
        </Button>
      </header>
      <table className="data-table facts" aria-label="Runs">
        <thead>
          <tr>
            <td />
            {[before, after].map(({ id, status, sittings }, side) => (
              <th key={side}>
                <Link href={runUrl(id)}>
                  <StatusIcon status={status} size={14} />
                  <code>{id}</code>
                  <span className="muted truncate">{formatWhen(sittings[0]?.startedAt ?? 0)}</span>
                </Link>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {fact("Pipeline", ({ name }) => name)}
          {fact("Status", ({ status, reason }) => STATUS_WORDS[status] + (reason ? ` · ${reason.message}` : ""))}
          {fact("Time", (run) => formatDuration(runDurationMs(run)))}
          {fact("Cost", ({ costUsd, costIncomplete }) => formatCost(costUsd, costIncomplete))}
          {values.map((value) => (
            <Fact key={value.name} {...value} isValue />
          ))}
        </tbody>
      </table>

      <div className="section-heading">
        <h2>Cells</h2>
        <span className="muted spacer">
          Status or output differs in {differing.length.toLocaleString("en")} of {formatCount(cells.length, "cell")}
        </span>
        <Checkbox
          label="Only those"
          checked={onlyDifferent}
          onChange={({ target }) => setOnlyDifferent(target.checked)}
        />
      </div>
      <table className="data-table" aria-label="Cells">
        <thead>
          <tr>
            <th>Cell</th>
            <th>Status</th>
            <th className="amount">Time</th>
            <th className="amount">Cost</th>
            <th>Output</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, most).map((cell) => (
            <CellRows key={cell.key} cell={cell} runs={[before.id, after.id]} />
          ))}
        </tbody>
      </table>
      {rows.length > most && (
        <nav className="history-pages">
          <Button onClick={() => setMost(most + ROWS_AT_ONCE)}>
            Show more ({formatCount(rows.length - most, "cell")} left)
          </Button>
        </nav>
      )}

      <div className="section-heading">
        <h2>Source</h2>
        {sources.length === 0 && <span className="muted">The same in both</span>}
      </div>
      {sources.map(({ path, ...texts }) => (
        <section key={path} className="source-change" aria-label="Source">
          <code className="muted">{path.replace(`${after.project}/`, "")}</code>
          <SourceChange {...texts} />
        </section>
      ))}
    </div>
  );
}

function Fact({
  name,
  before,
  after,
  isValue,
}: {
  name: string;
  before?: string;
  after?: string;
  isValue?: boolean;
}): ReactNode {
  return (
    <tr className={classes(isValue && "value", before !== after && "differs")}>
      <th scope="row">{name}</th>
      {[before, after].map((text, side) => (
        <td key={side}>
          <div>{text ?? <span className="muted">not given</span>}</div>
        </td>
      ))}
    </tr>
  );
}

/** The one value where both runs have it, else each. */
function Change({
  cell,
  word,
  draw = word,
}: {
  cell: CellComparison;
  word: (side: CellReport) => string;
  draw?: (side: CellReport) => ReactNode;
}): ReactNode {
  const [before, after] = [cell.before, cell.after].map((side) => (side && word(side) ? draw(side) : "–"));
  if ((cell.before && word(cell.before)) === (cell.after && word(cell.after))) return after === "–" ? null : after;
  if (before === "–" && after === "–") return null;
  return (
    <>
      <span className="muted">{before} →</span> {after}
    </>
  );
}

function CellRows({ cell, runs }: { cell: CellComparison; runs: string[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const { key, before, after, output } = cell;
  const hasOutput = Boolean(before?.output) || Boolean(after?.output);
  return (
    <>
      <tr className={classes(cell.differs && "differs")} data-cell={key}>
        <td className="fill">
          <button
            type="button"
            className="fold-summary"
            aria-expanded={open}
            title={key}
            onClick={() => setOpen(!open)}
          >
            <ChevronRight size={12} className="fold-arrow" aria-hidden />
            <code className="truncate">{key}</code>
          </button>
        </td>
        <td>
          <Change
            cell={cell}
            word={({ status }) => status}
            draw={({ status }) => (
              <span title={STATUS_WORDS[status]}>
                <StatusIcon status={status} size={14} />
              </span>
            )}
          />
        </td>
        <td className="amount">
          <Change cell={cell} word={timeIfAny} />
        </td>
        <td className="amount">
          <Change cell={cell} word={costIfAny} />
        </td>
        <td className={classes(output !== "differs" && "muted")}>{hasOutput && OUTPUT_WORDS[output]}</td>
      </tr>
      {open && (
        <tr className="cell-difference">
          <td colSpan={5}>
            {output === "differs" ? (
              <TextChange before={before?.output ?? ""} after={after?.output ?? ""} />
            ) : (
              hasOutput && <div className="text-change">{after?.output}</div>
            )}
            {(before?.outputFile ?? after?.outputFile) && <p className="muted">Only the first 64 KB are compared.</p>}
            {[before, after].map((side, index) => (
              <p key={index} className="muted">
                <Link href={runUrl(runs[index] ?? "", { view: "steps", step: side && key })}>
                  <code>{runs[index]}</code>
                </Link>{" "}
                {side
                  ? STATUS_WORDS[side.status] + (side.reason ? `. ${sentence(side.reason)}` : "")
                  : "It has no such cell"}
              </p>
            ))}
          </td>
        </tr>
      )}
    </>
  );
}
