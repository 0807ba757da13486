import type { Cell } from "@lanebook/document";
import type { Plan, PlannedCell, RunState } from "@lanebook/engine";
import { currentBranch } from "../project/branch.ts";
import { refusal } from "../project/refusal.ts";
import type { Problem } from "../runs/requests.ts";

/**
 * People switch branches while a run waits, and its commit or push must not follow them there. `agreed` is the branch
 * that the person has named.
 */
export function checkBranch(
  { id, project, branch: left }: RunState,
  agreed: string | undefined,
  plan: () => Plan,
  cellOf: (planned: PlannedCell) => Cell | undefined,
): Problem[] {
  const expected = agreed ?? left;
  const now = expected === undefined ? undefined : currentBranch(project);
  if (now === undefined || now === expected) return [];
  if (agreed !== undefined)
    return refusal("other-branch", `the project is on ${now}, not ${agreed}`, `Switch to ${agreed} first.`).problems;

  const { cells } = plan();
  const byKey = new Map(cells.map((planned) => [planned.key, planned]));
  const inWorktree = (planned: PlannedCell | undefined): boolean =>
    planned !== undefined &&
    (cellOf(planned)?.options.worktree === true || inWorktree(byKey.get(planned.parent ?? "")));
  const next = cells
    .filter(({ kind, action }) => kind === "git" && (action === "run" || action === "maybe"))
    .find((planned) => !inWorktree(planned));
  if (!next || cellOf(next)?.options.action === "branch") return [];
  return refusal(
    "other-branch",
    `run ${id} left the project on ${left}, and it is now on ${now}, where ${next.key} would run`,
    `Switch back to ${left}, or carry on here with \`lanebook resume ${id} --branch ${now}\`.`,
  ).problems;
}
