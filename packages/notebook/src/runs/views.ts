import type { Cell, CellId, Pipeline } from "@lanebook/document";
import { type CellStatus, chooseCells, type InstanceState, type Key } from "@lanebook/engine";
import type { CellStanding } from "@lanebook/kernel";
import { shallow } from "zustand/shallow";
import { shownChild } from "./choices.ts";
import { type TrackedRun, trackedRun } from "./tracked.ts";

/** What a cell of the document shows. `run` and `instance` are absent while its result's run is loading. */
export interface CellView {
  status: CellStatus;
  run?: TrackedRun;
  instance?: InstanceState;
  /** Why its result is out of date. */
  stale?: string;
}

/** The kernel's word on each cell's latest result, as of a time. */
export interface Standings {
  at: number;
  /** By key, less any revision: the latest version stands for its cell. */
  byKey: Map<Key, CellStanding>;
}

export function indexStandings(cells: CellStanding[], at: number): Standings {
  return { at, byKey: new Map(cells.map((cell) => [cell.key.replace(/@\d+$/, ""), cell])) };
}

const lastStart = ({ state }: TrackedRun): number => state.sittings.at(-1)?.startedAt ?? 0;

/** Runs that are going come first, then the others from the newest. */
export function byRelevance(a: TrackedRun, b: TrackedRun): number {
  return Number(b.state.status === "running") - Number(a.state.status === "running") || lastStart(b) - lastStart(a);
}

const covered = new WeakMap<TrackedRun, Set<CellId> | undefined>();

/** Whether the run was about this instance, rather than leaving it out or taking its result from another run. */
export function tookPart(run: TrackedRun, pipeline: Pipeline, instance: InstanceState): boolean {
  const { listed, borrowed, reason, status, attempts, id, within, revision } = instance;
  const { selection } = run.state.settings;
  if (!listed || borrowed || reason?.code === "not-selected") return false;
  if (selection.stale && status === "pending") return false;
  if (!covered.has(run)) covered.set(run, chooseCells(pipeline, selection).cells);
  const wasWorkedOn = attempts.at(-1)?.stamp !== undefined || revision !== undefined;
  return wasWorkedOn || (covered.get(run)?.has(within?.[0] ?? id) ?? true);
}

/**
 * Gives each cell the latest of `recent` runs that it took part in, or the run of its latest result if that is later.
 * A view that has not changed stays the same object. `needed` names the runs that hold those results.
 */
export function viewCells(
  pipeline: Pipeline,
  recent: TrackedRun[],
  standings: Standings,
  before: Map<CellId, CellView>,
): { views: Map<CellId, CellView>; needed: Set<string> } {
  const views = new Map<CellId, CellView>();
  const needed = new Set<string>();

  function viewOf(key: Key): CellView | undefined {
    const standing = standings.byKey.get(key);
    if (standing) needed.add(standing.run);
    const holder = trackedRun(standing?.run);
    for (const run of holder && !recent.includes(holder) ? [...recent, holder].sort(byRelevance) : recent) {
      const instance = run.latest(key);
      if (!instance || !tookPart(run, pipeline, instance)) continue;
      const isJudged = run === holder && (instance.attempts.at(-1)?.startedAt ?? 0) <= standings.at;
      return { status: instance.status, run, instance, stale: isJudged ? standing?.stale : undefined };
    }
    return standing && { status: standing.status, stale: standing.stale };
  }

  function visit(cells: Cell[], prefix: string): void {
    for (const { id, kind, children } of cells) {
      const view = viewOf(prefix + id);
      if (view) views.set(id, (shallow(view, before.get(id)) && before.get(id)) || view);
      if (kind !== "each" && kind !== "loop") {
        visit(children, prefix);
        continue;
      }
      const shown = view?.run && view.instance && shownChild(view.run, view.instance);
      if (shown) visit(children, `${shown.key}/`);
    }
  }

  visit(pipeline.cells, "");
  return { views, needed };
}
