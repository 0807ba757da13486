import type { Cell } from "@lanebook/document";
import type { Plan, PlannedCell, RunState } from "@lanebook/engine";
import { currentBranch } from "../project/branch.ts";
import { refusal } from "../project/refusal.ts";
import type { Problem, Refusal } from "../runs/requests.ts";

/** The project was switched from the branch that a run left it on, and nobody has said that the run should follow. */
interface Switch {
  left: string;
  now: string;
}

/** `agreed` is the branch that the person has named. */
export function findSwitch({ project, branch }: RunState, agreed: string | undefined): Switch | Refusal | undefined {
  const left = agreed ?? branch;
  const now = left === undefined ? undefined : currentBranch(project);
  if (left === undefined || now === undefined || now === left) return undefined;
  if (agreed === undefined) return { left, now };
  return refusal("other-branch", `the project is on ${now}, not ${agreed}`, `Switch to ${agreed} first.`);
}

/** People switch branches while a run waits, and its commit or push must not follow them there. */
export function checkSwitch(
  run: string,
  { left, now }: Switch,
  { cells }: Plan,
  cellOf: (planned: PlannedCell) => Cell | undefined,
): Problem[] {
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
    `run ${run} left the project on ${left}, and it is now on ${now}, where ${next.key} would run`,
    `Switch back to ${left}, or carry on here with \`lanebook resume ${run} --branch ${now}\`.`,
  ).problems.map((problem) => ({ ...problem, branch: now }));
}
