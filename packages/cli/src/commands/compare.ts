import { join } from "node:path";
import { compareRuns, costIfAny, formatCount, oneLine, timeIfAny } from "@lanebook/engine";
import type { CellComparison, CellReport, Pair, RunComparison } from "@lanebook/engine";
import { createPatch } from "diff";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { shownPath } from "../output/paths.ts";
import { print, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";
import { openRun } from "../running/lookup.ts";
import { runTable } from "../running/run-table.ts";

const DIFF_PATIENCE_MS = 2000;
const OUTPUTS = { same: "", differs: "differs", unknown: "too long to compare" };

export function compare(first: string, second: string, { json }: { json?: boolean }): Ending {
  const before = openRun(first);
  if (isRefusal(before)) return before;
  const after = openRun(second);
  if (isRefusal(after)) return after;
  const { store } = after;
  const comparison = compareRuns(before.run, after.run, (file) => join(store.home, file));
  if (json) printJson({ before: before.run.id, after: after.run.id, ...comparison });
  else {
    const summaries = [before, after].flatMap(({ run }) => store.summary(run.id) ?? []);
    print([runTable(summaries), ...describe(comparison)].join("\n\n"));
  }
  return EXIT.succeeded;
}

/** `a → b`, or the one text where both sides have it. */
function change<Value>({ before, after }: Pair<Value>, word: (value: Value) => string): string {
  const [from, to] = [before, after].map((side) => (side === undefined ? "" : word(side)));
  return inertLine(from === to ? (from ?? "") : `${from || "-"} → ${to || "-"}`);
}

function describe({ sources, values, cells }: RunComparison): string[] {
  const { dim } = styleFor(process.stdout);
  const section = (header: string[], rows: string[][]): string[] => (rows.length > 0 ? [table(header, rows, dim)] : []);
  const cellRow = (cell: CellComparison): string[] => [
    inertLine(cell.key),
    change<CellReport>(cell, ({ status }) => status),
    change<CellReport>(cell, timeIfAny),
    change<CellReport>(cell, costIfAny),
    OUTPUTS[cell.output],
  ];
  const differing = cells.filter(({ differs }) => differs).length;
  return [
    ...section(
      ["INPUT", "VALUE"],
      values
        .filter(({ before, after }) => before !== after)
        .map((value) => [inertLine(value.name), change<string>(value, (text) => oneLine(text, 60))]),
    ),
    ...section(["CELL", "STATUS", "TOOK", "COST", "OUTPUT"], cells.map(cellRow)),
    `Status or output differs in ${differing} of ${formatCount(cells.length, "cell")}.`,
    ...(sources.length > 0 ? sources.map(sourceDiff) : ["The source is the same."]),
  ];
}

function sourceDiff({ path, before = "", after = "" }: RunComparison["sources"][number]): string {
  const options = { timeout: DIFF_PATIENCE_MS, stripTrailingCr: true };
  const patch = createPatch(shownPath(path), before, after, undefined, undefined, options);
  if (patch === undefined) return `${shownPath(path)} differs too much to show how.`;
  return patch.trimEnd().split("\n").slice(2).map(inertLine).join("\n");
}
