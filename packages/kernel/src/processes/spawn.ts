import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import { guardTree } from "./guardian.ts";
import { endTrees, newMark, type ProcessTree } from "./trees.ts";

export interface GuardedProcess {
  child: ChildProcess;
  /** Ends the process and all that it started, even if it has exited itself, and stops guarding them. */
  end(graceMs?: number): Promise<void>;
  /** Stops guarding, and leaves alone whatever still runs. */
  release(): void;
}

/** Starts a program in a session of its own, whose whole tree ends if we die. Call `end` or `release` after it. */
export function spawnGuarded(command: string, args: string[], options: SpawnOptions = {}): GuardedProcess {
  const mark = newMark();
  // Guarded by its mark from before it exists, so that there is no moment at which our death would leave it.
  const releaseMark = guardTree({ mark });
  try {
    const env = { ...(options.env ?? process.env), [mark]: "1" };
    const child = spawn(command, args, { ...options, env, detached: true });
    const tree: ProcessTree = { pid: child.pid, leaders: child.pid ? [child.pid] : [], mark };
    const release = guardTree(tree);
    child.once("exit", () => delete tree.pid);
    return { child, release, end: (graceMs) => endTrees([tree], graceMs).finally(release) };
  } finally {
    releaseMark();
  }
}
