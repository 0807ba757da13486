import { type CellReport, reportRun, shownResult } from "../run/report.ts";
import type { Key } from "../run/result.ts";
import type { RunState } from "../run/state.ts";

/** Something as each of two runs has it. A side is absent where that run has no such thing. */
export interface Pair<Value> {
  before?: Value;
  after?: Value;
}

export interface CellComparison extends Pair<CellReport> {
  key: Key;
  /** `unknown`: both are too long to be held whole, and they agree in size and in what is held. */
  output: "same" | "differs" | "unknown";
  /** In status or output, or only one run has it. Time and cost nearly always differ, so they do not count. */
  differs: boolean;
}

export interface RunComparison {
  /** Only the files that differ. */
  sources: (Pair<string> & { path: string })[];
  /** Inputs, and variables that were overridden. */
  values: (Pair<string> & { name: string })[];
  cells: CellComparison[];
}

/** `locate` makes a path in the store absolute. */
export function compareRuns(before: RunState, after: RunState, locate = (file: string) => file): RunComparison {
  const both = <Value>(entries: (run: RunState) => [string, Value][]): [string, Pair<Value>][] =>
    pairUp(new Map(entries(before)), new Map(entries(after)));
  // The pipelines themselves are set side by side even if one is a renamed copy of the other.
  const sources = both((run) =>
    Object.entries(run.sources).map(([path, text]) => [path === run.path ? after.path : path, text]),
  );
  const values = both(({ settings }) => Object.entries({ ...settings.inputs, ...settings.variables }));
  const cells = both((run) => reportRun(run, locate).cells.map((cell) => [cell.key, cell]));
  return {
    sources: sources.flatMap(([path, pair]) => (pair.before === pair.after ? [] : { path, ...pair })),
    values: values.map(([name, pair]) => ({ name, ...pair })),
    cells: cells.map(([key, pair]) => {
      const output = compareOutputs(before, after, pair);
      return { key, ...pair, output, differs: output === "differs" || pair.before?.status !== pair.after?.status };
    }),
  };
}

/** In the order of `after`. What only `before` has follows the entry that it followed there. */
function pairUp<Value>(before: Map<string, Value>, after: Map<string, Value>): [string, Pair<Value>][] {
  const dropped = new Map<string | undefined, string[]>([[undefined, []]]);
  let anchor: string | undefined;
  for (const name of before.keys()) {
    if (after.has(name)) dropped.set((anchor = name), []);
    else dropped.get(anchor)?.push(name);
  }
  const names = [undefined, ...after.keys()].flatMap((name) => [name ?? [], dropped.get(name) ?? []].flat());
  return names.map((name) => [name, { before: before.get(name), after: after.get(name) }]);
}

function compareOutputs(before: RunState, after: RunState, cells: Pair<CellReport>): CellComparison["output"] {
  const outputIn = ({ instances }: RunState, cell?: CellReport) => {
    const instance = cell && instances.get(cell.key);
    return instance && shownResult(instance)?.output;
  };
  const [first, second] = [outputIn(before, cells.before), outputIn(after, cells.after)];
  if ((first?.text ?? "") !== (second?.text ?? "")) return "differs";
  if (first?.file === second?.file) return "same";
  return first?.bytes === second?.bytes ? "unknown" : "differs";
}
