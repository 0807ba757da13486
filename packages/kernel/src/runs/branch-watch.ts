import type { EventBody, Finished, Task } from "@lanebook/engine";
import { currentBranch } from "../project/branch.ts";
import type { PipelineFiles } from "./world.ts";

/**
 * Tells the switches that a run's cells make from those that a person makes while it waits, so that its commit or push
 * does not follow the person to another branch.
 */
export class BranchWatch {
  readonly #files: PipelineFiles;
  /** Where the run's own cells have left the project. */
  #own: string | undefined;
  #stored: string | undefined;
  /** Where the project was found, if that was elsewhere, when no cell had been at work. */
  #foreign: string | undefined;

  /** `agreed` is a branch that the person has told the run to carry on in. */
  constructor(files: PipelineFiles, stored: string | undefined, agreed: string | undefined) {
    this.#files = files;
    this.#stored = stored;
    this.#own = agreed ?? stored;
  }

  #now(): string | undefined {
    return this.#files.hasGitCells ? currentBranch(this.#files.project) : undefined;
  }

  /** The failure of a task that would change a branch which is not the run's. `alone` means that no other is at work. */
  beforeWork(run: string, task: Task, alone: boolean): Finished | undefined {
    if (alone) {
      const now = this.#now();
      this.#own ??= now;
      this.#foreign = now === this.#own ? undefined : now;
    }
    if (this.#foreign === undefined || task.kind !== "git" || task.worktree !== undefined || task.action === "branch") {
      return undefined;
    }
    const message = `the project was switched from ${this.#own} to ${this.#foreign} while the run waited; switch back and resume, or say \`lanebook resume ${run} --branch ${this.#foreign}\``;
    return { status: "failed", final: true, reason: { code: "other-branch", message } };
  }

  afterWork(task: Task, { status }: Finished): void {
    const now = this.#now();
    const chosen = task.kind === "git" && task.action === "branch" && status === "succeeded";
    if (now === undefined || (now === this.#foreign && !chosen)) return;
    this.#own = now;
    this.#foreign = undefined;
  }

  /** What has to be stored for a later sitting to know the run's branch. */
  news(): EventBody[] {
    const branch = (this.#own ??= this.#now());
    if (branch === undefined || branch === this.#stored) return [];
    this.#stored = branch;
    return [{ type: "branch-noted", branch }];
  }
}
