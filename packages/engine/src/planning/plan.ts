import type { InstanceInfo } from "../run/result.ts";

/** What a run would do with one instance, as far as can be told before it starts. */
export interface PlannedCell extends InstanceInfo {
  /** `maybe` depends on values or failures still to come. `keep` has a result that stands. */
  action: "run" | "maybe" | "keep" | "skip";
  reason?: string;
  /** It has a result, which is out of date for this reason. */
  stale?: string;
  /** The keys that it waits for. */
  after: string[];
}

export interface Plan {
  /** In an order in which they can run. */
  cells: PlannedCell[];
  /** Why the run must not start, such as a value that `--only` needs and no result has. */
  problems: { key: string; message: string; fix: string }[];
  warnings: string[];
}
