import { existsSync } from "node:fs";
import type { Key } from "@lanebook/engine";
import type { Store } from "../../store/store.ts";
import { Git } from "../command.ts";
import { withRepositoryLock } from "../lock.ts";
import { worktreeFolder } from "../worktree-names.ts";
import { listRecords, readRecord, type Worktree } from "./records.ts";
import { removeWorktree, unmergedWork } from "./remove.ts";

export interface WorktreeInfo {
  run: string;
  /** Its item's. */
  key: Key;
  label: string;
  folder: string;
  branch: string;
}

export interface PrunedWorktrees {
  removed: WorktreeInfo[];
  /** `holds` names the work: "2 unmerged commits". */
  kept: (WorktreeInfo & { holds: string })[];
}

function describe(home: string, { run, key, label, name, branch }: Worktree): WorktreeInfo {
  return { run, key, label, folder: worktreeFolder(home, name), branch };
}

interface WorktreeLimits {
  project?: string;
  /** Leaves alone those whose run is still in history. */
  ofRemovedRuns?: boolean;
  dryRun?: boolean;
}

/** Clears the worktrees that hold no work. Those of a live or parked run are in use, and are in neither list. */
export async function pruneWorktrees(
  store: Store,
  { project, ofRemovedRuns, dryRun }: WorktreeLimits = {},
): Promise<PrunedWorktrees> {
  const { home } = store;
  const git = new Git({ cwd: home });
  const pruned: PrunedWorktrees = { removed: [], kept: [] };
  const inUse = (run: string): boolean => store.hasLiveOwner(run) || store.summary(run)?.status === "waiting";

  // Looks again under the lock, since its run may have been resumed meanwhile.
  async function prune({ run, key }: Worktree): Promise<void> {
    const worktree = readRecord(home, run, key);
    if (!worktree || inUse(run)) return;
    // While its run can be resumed, the record is all that tells a deleted worktree from one that never was.
    if (worktree.state === "ready" && !existsSync(worktreeFolder(home, worktree.name)) && store.summary(run)) return;
    const holds = await unmergedWork(git, home, worktree);
    if (holds) {
      pruned.kept.push({ ...describe(home, worktree), holds });
      return;
    }
    if (!dryRun) await removeWorktree(git, home, worktree);
    pruned.removed.push(describe(home, worktree));
  }

  for (const worktree of listRecords(home)) {
    if ((project !== undefined && worktree.project !== project) || inUse(worktree.run)) continue;
    if (ofRemovedRuns && store.summary(worktree.run)) continue;
    if (existsSync(worktree.repository))
      await withRepositoryLock(worktree.repository, undefined, () => prune(worktree));
    else await prune(worktree);
  }
  return pruned;
}
