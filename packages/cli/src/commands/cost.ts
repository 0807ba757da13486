import { formatCost, formatCount } from "@lanebook/engine";
import { findProject, openStore, type SpendReport, startOfLastDays } from "@lanebook/kernel";
import { type Ending, EXIT } from "../command.ts";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { shownPath } from "../output/paths.ts";
import { print, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";

interface CostOptions {
  all?: boolean;
  days?: number;
  top: number;
  json?: boolean;
}

type Spent = Pick<SpendReport, "costUsd" | "incomplete">;

const LISTED_DAYS = 14;

export function cost({ all, days, top, json }: CostOptions): Ending {
  const store = openStore();
  const since = startOfLastDays(days);
  const report = store.spend({ project: all ? undefined : findProject(process.cwd()), since, top });
  store.close();
  if (json) printJson(JSON.parse(JSON.stringify(report, unknownAsNull)));
  else print(describe(report, all ? "all projects" : "this project", days));
  return EXIT.succeeded;
}

/** As in a run's report, a cost of which nothing is known is `null`, not 0. */
function unknownAsNull(this: Partial<Spent>, key: string, value: unknown): unknown {
  return key === "costUsd" && value === 0 && this.incomplete ? null : value;
}

function describe(report: SpendReport, where: string, days: number | undefined): string {
  const { bold, dim } = styleFor(process.stdout);
  const amount = ({ costUsd, incomplete }: Spent): string => formatCost(costUsd, incomplete);
  const section = (header: string[], rows: string[][]): string[] => (rows.length > 0 ? [table(header, rows, dim)] : []);
  const when = days === undefined ? "" : days === 1 ? ", today" : `, last ${days} days`;
  const hits = formatCount(report.cacheHits, "cache hit");
  const saved = report.savedUsd > 0 ? `\nSaved by ${hits}: ${formatCost(report.savedUsd)}` : "";
  const listedDays = report.days.slice(-(days ?? LISTED_DAYS));
  const unlisted = report.days.length - listedDays.length;
  const costly = <Row extends Spent>(rows: Row[]): Row[] => rows.filter((row) => row.costUsd > 0 || row.incomplete);
  return [
    `Total for ${where}${when}: ${bold(amount(report))}${saved}`,
    ...section(
      ["DAY", "COST"],
      listedDays.map((day) => [day.day, amount(day)]),
    ),
    ...(unlisted > 0 ? [dim(`${formatCount(unlisted, "earlier day")} not listed; --days shows more.`)] : []),
    ...section(
      ["MODEL", "COST", "INPUT", "OUTPUT"],
      report.models.map((row) => [
        inertLine(row.model || "unknown"),
        amount(row),
        formatCount(row.inputTokens, "token"),
        formatCount(row.outputTokens, "token"),
      ]),
    ),
    ...section(
      ["PIPELINE", "COST"],
      costly(report.pipelines).map((row) => [shownPath(row.path), amount(row)]),
    ),
    ...section(
      ["CELL", "COST", "PIPELINE"],
      costly(report.cells).map((row) => [inertLine(row.address), amount(row), shownPath(row.path)]),
    ),
  ].join("\n\n");
}
