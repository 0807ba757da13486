import type { Key } from "../run/result.ts";
import type { Setup, World } from "../scheduler/protocol.ts";
import { planRun } from "./plan.ts";

/** The approvals that a partial run need not ask again. */
export function heldApprovals(setup: Setup, world: World): Set<Key> {
  const { origin, selection } = setup.settings;
  const answered = [...(setup.elsewhere ?? [])].filter(([, { answer, status }]) => answer && status === "succeeded");
  if (!selection.stale) {
    const single = origin === "notebook" ? selection.only : undefined;
    return new Set(answered.flatMap(([key, { holds }]) => (holds && single && !single.includes(key) ? key : [])));
  }
  const held = new Set(answered.map(([key]) => key));
  if (held.size === 0) return held;

  // An approval that nothing would run after has nothing to decide.
  const { cells } = planRun({ ...setup, heldApprovals: held }, world);
  const byKey = new Map(cells.map((cell) => [cell.key, cell]));
  const children = Map.groupBy(cells, ({ parent }) => parent);
  const passed = new Set(cells.flatMap(({ action, after }) => (action === "run" ? after : [])));
  for (const key of passed) {
    held.delete(key);
    const cell = byKey.get(key);
    // An approval in an earlier item or round spoke for that alone.
    const inside = cell?.kind === "each" || cell?.kind === "loop" ? [] : (children.get(key) ?? []);
    for (const earlier of [...(cell?.after ?? []), ...inside.map((child) => child.key)]) passed.add(earlier);
  }
  return held;
}
