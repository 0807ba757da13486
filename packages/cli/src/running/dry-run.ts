import { estimateCaveats, formatEstimate, type PlannedCell } from "@lanebook/engine";
import type { PreparedRun } from "@lanebook/kernel";
import { type Ending, EXIT } from "../command.ts";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { describeProblems, reportProblem } from "../output/problems.ts";
import { print, printError, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";

export function showPlan(prepared: PreparedRun, path: string, json?: boolean): Ending {
  const plan = prepared.plan();
  // The keys of their cells already name each item and round.
  const cells = plan.cells.filter(({ kind }) => kind !== "item" && kind !== "round");
  const estimate = prepared.estimate();
  if (json) {
    printJson({
      pipeline: path,
      dryRun: true,
      cells,
      estimate,
      problems: prepared.warnings.map(reportProblem),
    });
    return EXIT.succeeded;
  }
  if (prepared.warnings.length > 0) printError(`${describeProblems(prepared.warnings, styleFor(process.stderr))}\n`);
  const style = styleFor(process.stdout);
  const paints = { run: style.green, maybe: style.yellow, keep: style.dim, skip: style.dim };
  const row = ({ action, key, kind, after, reason, stale, title }: PlannedCell): string[] => [
    paints[action](action),
    inertLine(key),
    kind,
    inertLine(after.length > 3 ? `${after.slice(0, 2).join(", ")} and ${after.length - 2} more` : after.join(", ")),
    inertLine([title, reason, stale && stale !== reason && `stale: ${stale}`].filter(Boolean).join(" · ")),
  ];
  print(table(["WOULD", "CELL", "KIND", "AFTER", "ABOUT"], cells.map(row), style.dim));
  const caveats = inertLine(estimateCaveats(estimate).join("; "));
  print(`\nEstimate: ${formatEstimate(estimate)}${caveats && style.dim(` (${caveats})`)}\nNothing has run.`);
  return EXIT.succeeded;
}
