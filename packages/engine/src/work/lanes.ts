import type { Task } from "../run/task.ts";
import { ancestry, type Instance } from "../scheduler/instance.ts";

/** A lane is an item with a worktree or, outside one, an item, a branch of a `parallel` or the rest of the run. */
export function laneOf(instance: Instance): Task["lane"] {
  const chain = [...ancestry(instance)];
  const top =
    chain.find(({ worktree }) => worktree) ??
    chain.find(({ info, parent }) => info.kind === "item" || parent?.info.kind === "parallel");
  const around = chain.slice(1, top ? chain.indexOf(top) + 1 : undefined);
  const goesOn = instance.step === "setup" || around.some(({ open, info }) => open > 1 || info.kind === "loop");
  return { key: top?.key ?? "", goesOn };
}

/** The setup of the nearest item around a cell. */
export function setupOf(instance: Instance): Instance | undefined {
  const item = [...ancestry(instance)].find(
    ({ worktree, children }) => worktree || children[0]?.step === "setup" || children[1]?.step === "setup",
  );
  const setup = item?.children.find(({ step }) => step === "setup");
  return setup === instance ? undefined : setup;
}
