import type { Task } from "@lanebook/engine";
import type { RunPlace } from "./runner.ts";

/** What an AI cell has done so far: the files that its editing tools name, and whether it may have changed any other. */
export interface Edits {
  files: string[];
  ranCommands: boolean;
}

/** One attempt's stay in a working tree. */
export interface Stay {
  key: Task["key"];
  /** The attempts that were there at some time during this one. Only AI cells need to know. */
  company?: Set<Stay>;
  /** Absent where nothing tells what it changes. */
  edits?: () => Edits;
}

/** By working tree. Runs in one process share a project too. */
const present = new Map<string, Map<Task["stamp"], Stay>>();

const treeOf = ({ project }: RunPlace, { worktree }: Task): string => worktree ?? project;

/** Does a task's work, and notes who else is at work in its tree meanwhile. */
export async function inCompany<Value>(place: RunPlace, task: Task, work: () => Promise<Value>): Promise<Value> {
  const tree = treeOf(place, task);
  const others = present.getOrInsert(tree, new Map());
  const stay: Stay = { key: task.key, company: task.kind === "ai" ? new Set(others.values()) : undefined };
  for (const { company } of others.values()) company?.add(stay);
  others.set(task.stamp, stay);
  try {
    return await work();
  } finally {
    others.delete(task.stamp);
    if (others.size === 0) present.delete(tree);
    stay.company?.clear();
  }
}

export function stayOf(place: RunPlace, task: Task): Stay | undefined {
  return present.get(treeOf(place, task))?.get(task.stamp);
}
