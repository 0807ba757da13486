import { openContainer, passOver, refuse } from "../containers/opening.ts";
import { test } from "../values/expressions.ts";
import { fillOptions, read } from "../values/references.ts";
import { type Gap, isGap } from "../values/value.ts";
import { askApproval } from "../work/approvals.ts";
import { standIn } from "../work/stand-ins.ts";
import { queueWork } from "../work/restoring.ts";
import { borrow, NOT_SELECTED, reuse } from "../work/reuse.ts";
import { checkBorrowedValues } from "../planning/borrowed.ts";
import { basisOf } from "./basis.ts";
import { handledBy, linksOf, refusalByEdges } from "./edges.ts";
import { emitStart, failUnstarted, pass, settle } from "./ending.ts";
import { endingUnder, haltOver } from "./halts.ts";
import { type Ending, type Instance, isContainer } from "./instance.ts";
import { inherit } from "./legacy.ts";
import type { Schedule } from "./schedule.ts";
import { release } from "./scopes.ts";

/** Decides what becomes of an instance, now that all it waits for has ended. */
export function admit(schedule: Schedule, instance: Instance): void {
  const { cell, parent } = instance;
  instance.links = linksOf(instance);
  instance.inherited = inherit(instance);
  instance.pools = parent?.pools ?? [];
  instance.budgets = parent?.budgets ?? [];
  if (schedule.setup.rehearsal) schedule.admitted.push(instance);

  const refusal = refusalOf(schedule, instance);
  if (isContainer(cell)) {
    if (isGap(refusal)) refuse(schedule, instance, refusal);
    else if (refusal) passOver(schedule, instance, refusal);
    else if (!stubContainer(schedule, instance)) openContainer(schedule, instance);
    return;
  }
  if (isGap(refusal)) return failUnstarted(schedule, instance, refusal.reason);
  if (refusal) return pass(schedule, instance, refusal);

  instance.basis = basisOf(schedule, instance);
  if (!instance.selected) return borrow(schedule, instance);
  if (reuse(schedule, instance)) return;
  if (schedule.setup.rehearsal) checkBorrowedValues(schedule, instance);
  if (cell.kind === "approval") askApproval(schedule, instance);
  else queueWork(schedule, instance);
}

/** How an instance ends without running, if it does. A gap fails it. */
function refusalOf(schedule: Schedule, instance: Instance): Ending | Gap | undefined {
  const { cell, scope, selected, info } = instance;
  const named = !scope.where.within && schedule.choice.named.has(cell.id);
  const halt = haltOver(instance);
  // A cell that is left out may have a result from a failure in another run, so its edges do not rule that out.
  const byEdges = refusalByEdges(instance, named || (!selected && !instance.parent?.halt));
  if (byEdges?.status === "skipped" && handledBy(instance).some(({ unknown }) => unknown)) {
    instance.uncertain = `if ${handledBy(instance)
      .map(({ key }) => key)
      .join(" or ")} fails`;
  }
  const followsCancelled =
    byEdges?.status === "blocked" && instance.links.some(({ source }) => source.ending?.status === "cancelled");
  if (byEdges && !(halt && followsCancelled)) return byEdges;
  if (halt) return selected || halt.spares === "none" ? endingUnder(halt) : { status: "skipped", reason: NOT_SELECTED };
  if (info.kind === "item" || info.kind === "round") return undefined;

  if (schedule.setup.rehearsal && selected && isContainer(cell)) checkBorrowedValues(schedule, instance);
  if (cell.options.manual && !named && selected) return MANUAL;
  const wanted = cell.options.if ? test(cell.options.if, (reference) => read(schedule, scope, reference)) : true;
  if (wanted === false) return { status: "skipped", reason: { code: "condition", message: "its if= is false" } };
  if (isGap(wanted) && wanted.why === "unknown") instance.uncertain = "if its if= is true";
  else if (isGap(wanted) && selected) return lacking(schedule, instance, wanted);

  const options = fillOptions(schedule, instance);
  if (isGap(options)) return selected && options.why !== "unknown" ? lacking(schedule, instance, options) : undefined;
  instance.options = options;
  return options.manual && !named && selected ? MANUAL : undefined;
}

const MANUAL: Ending = { status: "skipped", reason: { code: "manual", message: "manual: it runs only by itself" } };

function lacking(schedule: Schedule, instance: Instance, gap: Gap): Gap {
  if (schedule.setup.rehearsal && !isContainer(instance.cell)) checkBorrowedValues(schedule, instance);
  return gap;
}

/** A stub stands in for a whole container or sub-pipeline, and nothing inside it runs. */
function stubContainer(schedule: Schedule, container: Instance): boolean {
  const made = container.selected && container.info.kind === container.cell.kind && standIn(schedule, container);
  if (!made) return false;
  const reason = { code: "container", message: `${container.key} is stubbed` };
  container.halt = { status: "skipped", reason, stops: "all", spares: "none" };
  for (const child of container.children) release(schedule, child);
  emitStart(schedule, container);
  settle(schedule, container, made);
  return true;
}
