import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { Task } from "@lanebook/engine";
import { digest } from "../runs/world.ts";

/**
 * Which worker each lane of a run is on. Files that git ignores stay on a worker, so a lane's cells follow each other
 * there. It is kept in a file for the run's later sittings.
 */
export class Affinity {
  readonly #workers = new Map<string, string>();

  constructor(private readonly file: string) {
    for (const line of existsSync(file) ? readFileSync(file, "utf8").split("\n") : []) {
      const [lane = "", worker = ""] = line.split(" ");
      this.#workers.set(lane, worker);
    }
  }

  workerFor(task: Task): string | undefined {
    return this.#workers.get(laneOf(task)) || undefined;
  }

  /** With no worker, any may take the lane's next cell. */
  set(task: Task, worker = ""): void {
    const lane = laneOf(task);
    if ((this.#workers.get(lane) ?? "") === worker) return;
    this.#workers.set(lane, worker);
    appendFileSync(this.file, `${lane} ${worker}\n`, { mode: 0o600 });
  }
}

const laneOf = ({ runsOn, lane }: Task): string => digest(JSON.stringify([runsOn, lane?.key]));
