import type { InstanceInfo, Result } from "../run/result.ts";
import { ancestry, type Instance } from "../scheduler/instance.ts";
import { completed, type InParts } from "../scheduler/parts.ts";
import type { Setup, World } from "../scheduler/protocol.ts";
import { Scheduler } from "../scheduler/scheduler.ts";

/** What a run would do with one instance, as far as can be told before it starts. */
export interface PlannedCell extends InstanceInfo {
  /** `maybe` depends on values or failures still to come. `keep` has a result that stands. */
  action: "run" | "maybe" | "keep" | "skip";
  reason?: string;
  /** It has a result, which is out of date for this reason. */
  stale?: string;
  /** The result that it keeps or borrows. */
  result?: Result;
  /** The keys that it waits for. */
  after: string[];
  /** A container whose items or rounds are not known yet. Its one child stands for them all, up to `limit`. */
  openEnded?: boolean;
  limit?: number;
  /** A container's own. */
  concurrency?: number;
}

export interface Plan {
  /** In an order in which they can run. */
  cells: PlannedCell[];
  /** Why the run must not start, such as a value that `--only` needs and no result has. */
  problems: { key: string; message: string; fix: string }[];
  warnings: string[];
}

/** Rehearses a run on the scheduler itself, so that what is promised and what is done cannot drift apart. */
export function planRun(setup: Setup, world: World): Plan {
  return completed(planInParts(setup, world));
}

export function* planInParts(setup: Setup, world: World): InParts<Plan> {
  const leavesNoTrace: World = {
    ...world,
    storeOutput: (_stamp, text) => ({ text }),
    outputFile: (_stamp, { file }) => file ?? "",
  };
  const scheduler = new Scheduler({ ...setup, sitting: "rehearsal", rehearsal: true }, leavesNoTrace);
  const timers: number[] = [];
  for (let step = yield* scheduler.handleInParts({ type: "start" }); !step.end;) {
    // Only a delay can be in the way, and the newest timer is one.
    timers.push(...step.commands.flatMap((command) => (command.type === "set-timer" ? command.id : [])));
    const id = timers.findLast((timer) => scheduler.schedule.timers.get(timer)?.keepsRunAlive);
    if (id === undefined) break;
    step = yield* scheduler.handleInParts({ type: "timer", id });
  }
  const { admitted, lacking, warnings } = scheduler.schedule;
  const problems = new Map(lacking.map((problem) => [problem.message, problem]));
  return { cells: admitted.map(planned), problems: [...problems.values()], warnings: [...warnings] };
}

function planned(instance: Instance): PlannedCell {
  const { info, links, stale, origin, ending, because, attempts } = instance;
  const cell = {
    ...info,
    stale,
    result: origin && ending?.result,
    after: [...new Set(links.map(({ source }) => source.key))],
    openEnded: isOpenEnded(instance) || undefined,
    limit: instance.options.limit,
    concurrency: instance.options.concurrency,
  };
  const doubt = [...ancestry(instance)].find(({ uncertain }) => uncertain !== undefined)?.uncertain;
  if (attempts > 0) return { ...cell, action: doubt === undefined ? "run" : "maybe", reason: because ?? doubt };
  if (origin && ending?.result) return { ...cell, action: "keep" };
  if (ending?.status === "failed") return { ...cell, action: "run", reason: `it will fail: ${ending.reason?.message}` };
  const maybe =
    doubt !== undefined &&
    instance.selected &&
    (instance.uncertain !== undefined || ending?.reason?.code === "container");
  return maybe
    ? { ...cell, action: "maybe", reason: doubt }
    : { ...cell, action: "skip", reason: ending?.reason?.message };
}

function isOpenEnded({ info: { kind }, children, uncertain }: Instance): boolean {
  if (children.length !== 1) return false;
  return kind === "loop" ? uncertain !== undefined : kind === "each" && children[0]?.uncertain !== undefined;
}
