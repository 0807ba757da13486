import { activate } from "../scheduler/ending.ts";
import { haltContainer } from "../scheduler/halts.ts";
import type { Ending, Instance } from "../scheduler/instance.ts";
import { type Schedule, setTimer } from "../scheduler/schedule.ts";
import { instantiate, release } from "../scheduler/scopes.ts";
import { poolsWithin } from "../scheduler/slots.ts";
import type { Gap } from "../values/value.ts";
import { timedOut } from "../work/attempts.ts";
import { NOT_SELECTED } from "../work/reuse.ts";
import { openEach, openItem } from "./each.ts";
import { openLoop, openRound } from "./loop.ts";
import { openSubPipeline } from "./sub-pipeline.ts";

function begin(schedule: Schedule, container: Instance): void {
  container.phase = "open";
  container.bequest = container.inherited;
  schedule.working.add(container);
  schedule.agenda.push({ do: "advance", instance: container });
}

/** A container that does not run still ends after its children, so that a failure which they wait for is not lost. */
export function passOver(schedule: Schedule, container: Instance, ending: Ending): void {
  begin(schedule, container);
  container.verdict = ending;
  const status = ending.status === "blocked" || ending.status === "cancelled" ? ending.status : "skipped";
  const own =
    status === "skipped" ? { code: "container", message: `${container.key} did not run`, by: ending.fault } : undefined;
  container.halt = { status, reason: own ?? ending.reason ?? NOT_SELECTED, stops: "all", spares: "none" };
  for (const child of container.children) release(schedule, child);
}

/** Fails a container that cannot start, or leaves it out if the run has. */
export function refuse(schedule: Schedule, container: Instance, gap: Gap): void {
  if (gap.why === "unknown") container.unknown = true;
  else if (!container.selected) return passOver(schedule, container, { status: "skipped", reason: NOT_SELECTED });
  else {
    activate(schedule, container);
    passOver(schedule, container, { status: "failed", reason: gap.reason });
  }
}

export function openContainer(schedule: Schedule, container: Instance): void {
  container.pools = poolsWithin(container.pools, container.options.concurrency);
  startAttempt(schedule, container, false);
}

export function startAttempt(schedule: Schedule, container: Instance, again: boolean): void {
  const { options, key } = container;
  begin(schedule, container);
  const gap = openChildren(schedule, container, again);
  if (gap) return refuse(schedule, container, gap);

  const { timeout } = options;
  if (timeout === undefined || !container.selected) return;
  const expire = (): void => {
    container.verdict ??= { status: "failed", reason: timedOut(timeout) };
    const reason = { code: "timed-out", message: `${key} ${timedOut(timeout).message}`, by: key };
    haltContainer(schedule, container, { status: "cancelled", reason, stops: "all", spares: "always" });
  };
  // A parked run that carries on does not give a container that had run out of time another go.
  if (schedule.results.get(key)?.reason?.code === "timed-out") expire();
  else container.timer = setTimer(schedule, timeout, "timeout", expire);
}

function openChildren(schedule: Schedule, container: Instance, again: boolean): Gap | void {
  switch (container.info.kind) {
    case "each":
      return openEach(schedule, container);
    case "item":
      return openItem(schedule, container);
    case "loop":
      return openLoop(schedule, container);
    case "round":
      return openRound(schedule, container);
    case "pipeline":
      return openSubPipeline(schedule, container);
    default:
      if (again) container.children = instantiate(schedule, container, container.scope, container.cell.children);
      else for (const child of container.children) release(schedule, child);
  }
}
