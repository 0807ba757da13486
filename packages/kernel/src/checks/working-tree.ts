import type { Cell } from "@lanebook/document";
import { formatCount, formatSome, type Plan, type RunSettings } from "@lanebook/engine";
import { gitTopLevel } from "../project/root.ts";
import type { Problem } from "../runs/requests.ts";
import { errorAt, type Reached } from "./pipelines.ts";

/** A commit of everything would take the person's own changes along, and worktrees would start without them. */
export async function checkWorkingTree(
  project: string,
  reached: Reached[],
  settings: RunSettings,
  plan: () => Plan,
): Promise<Problem[]> {
  const { only, from, stale } = settings.selection;
  // A run that starts in the middle expects the changes of the cells before it. `--stale` may keep none of those.
  const fromTheTop = (): boolean =>
    !only && from === undefined && !(stale && plan().cells.some(({ action }) => action === "keep"));
  const concerned = reached.flatMap(({ file, within }) => {
    const { byId } = file.pipeline;
    const inWorktree = (cell: Cell | undefined): boolean =>
      cell !== undefined && (cell.options.worktree === true || inWorktree(byId.get(cell.parent ?? "")));
    return [...byId.values()].flatMap((cell) => {
      const { action, paths, worktree, cwd } = cell.options;
      const takesAll =
        action === "commit" &&
        !paths &&
        !cell.lateOptions.paths &&
        !inWorktree(cell) &&
        cwd === undefined &&
        !cell.lateOptions.cwd;
      const address = [...within, cell].map(({ id }) => id).join("/");
      return (worktree || (takesAll && fromTheTop())) && !settings.stubs?.[address] ? { file, cell, address } : [];
    });
  });
  if (concerned.length === 0 || !gitTopLevel(project)) return [];
  const planned = new Set(
    plan().cells.flatMap(({ id, within = [], action }) =>
      action === "run" || action === "maybe" ? [...within, id].join("/") : [],
    ),
  );
  const first = concerned.find(({ address }) => planned.has(address));
  if (!first) return [];

  const { uncommittedChanges } = await import("../git/changes.ts");
  const { generatedFrom } = await import("../agents/generated.ts");
  const own = reached.flatMap(({ file: { path } }) => [path, ...generatedFrom(project, path)]);
  const changes = await uncommittedChanges(project, own);
  if (changes.length === 0) return [];
  const listed = formatSome(changes);
  const held = `the working tree already holds changes to ${formatCount(changes.length, "file")} (${listed})`;
  const { file, cell } = first;
  return [
    cell.options.worktree
      ? errorAt(
          file,
          cell.syntax.opening,
          "dirty-tree",
          `${held}, and the worktrees of ${cell.id} would start without them`,
          "Commit or stash them first.",
        )
      : errorAt(
          file,
          cell.syntax.opening,
          "dirty-tree",
          `${held}, and ${cell.id} would commit them too`,
          "Commit or stash them first, or add paths=. to take them along.",
        ),
  ];
}
