import {
  attemptCount,
  type CellStatus,
  formatCost,
  formatCount,
  formatDuration,
  instanceDurationMs,
} from "@lanebook/engine";
import { type InstanceState, type Key, orderedInstances, type RunState } from "@lanebook/engine";
import { subagentsOnly, turnsOf } from "../agents/turns.ts";
import { addSubagentUsage, type SubagentUsage } from "../agents/usage.ts";
import { assemble } from "./assemble.ts";
import { itemNamer } from "./item-names.ts";
import { MAIN_LANE, type GraphNode, type Span, type WorkflowGraph } from "./model.ts";
import type { Graft, Step } from "./steps.ts";

export interface RunSource {
  run: RunState;
  /** Draw each subagent as one node, instead of each of its turns. */
  compact?: boolean;
  /** How many items of one `each` get a lane before the rest are folded into one. */
  itemLanes?: number;
  /** Up to when a cell that is running is timed. By default, the run's last event. */
  now?: number;
  /** With it, each subagent's cost moves from its cell's lane to its own. */
  subagentUsage?: SubagentUsage;
}

const ITEM_LANES = 12;
/** The items that a person looks for first keep their lanes. */
const INTEREST: CellStatus[] = ["failed", "interrupted", "waiting", "running"];

export function graphOfRun(source: RunSource): WorkflowGraph {
  return assemble(stepsOfRun(source)(undefined));
}

/** Gives the steps inside any instance of the run, or those at its top. */
export function stepsOfRun({
  run,
  compact,
  now,
  subagentUsage,
  itemLanes = ITEM_LANES,
}: RunSource): (parent?: InstanceState) => Step[] {
  const children = Map.groupBy(orderedInstances(run), ({ parent }) => parent);
  const isReplaced = (key: Key | undefined): boolean => {
    const instance = key === undefined ? undefined : run.instances.get(key);
    return instance !== undefined && (instance.replacedBy !== undefined || isReplaced(instance.parent));
  };
  const accepted = (key: Key): Key => {
    const next = run.instances.get(key)?.replacedBy;
    return next === undefined ? key : accepted(next);
  };

  const stepOf = (instance: InstanceState, name = instance.title ?? instance.id): Step => {
    const { key, id, kind, within, revision, position } = instance;
    // What waited for a draft got its accepted version.
    const waitedForLast = revision === undefined && !isReplaced(key);
    const progress = progressOf(instance, now ?? run.updatedAt);
    const graft = kind === "ai" ? graftOf(instance, key, compact, subagentUsage) : undefined;
    for (const { costUsd } of graft?.nodes ?? []) {
      if (costUsd && progress.costUsd) progress.costUsd = Math.max(0, progress.costUsd - costUsd);
    }
    return {
      node: {
        id: key,
        kind,
        title: kind === "round" ? `Round ${position}` : revision ? `${name} (${revision})` : name,
        cell: within?.[0] ?? id.split(".")[0],
        ...progress,
      },
      edges: (instance.edges ?? []).map((edge) => (waitedForLast ? { ...edge, from: accepted(edge.from) } : edge)),
      handler: instance.handler ?? false,
      ownLane: kind === "item",
      children: stepsIn(instance),
      graft,
    };
  };

  const itemSteps = (each: InstanceState, items: InstanceState[]): Step[] => {
    const nameOf = itemNamer(items);
    const named = (item: InstanceState): Step => stepOf(item, nameOf(item));
    if (items.length <= itemLanes) return items.map(named);
    const shown = new Set(
      INTEREST.flatMap((status) => items.filter((item) => item.status === status)).slice(0, itemLanes - 1),
    );
    // The summary comes first, where it stays put while the others come and go.
    const folded = items.filter((item) => !shown.has(item));
    return [summaryOf(each, folded), ...items.filter((item) => shown.has(item)).map(named)];
  };

  const stepsIn = (parent?: InstanceState): Step[] => {
    const inside = children.get(parent?.key) ?? [];
    return parent?.kind === "each" ? itemSteps(parent, inside) : inside.map((instance) => stepOf(instance));
  };
  return stepsIn;
}

/** What a run adds to a cell's node. */
export function progressOf(instance: InstanceState, now: number): Partial<GraphNode> {
  const { key, kind, status, attempts, costUsd, costIncomplete } = instance;
  return {
    key,
    detail: detailOf(instance, now),
    status,
    spans: spansOf(instance),
    worker: attempts.at(-1)?.worker,
    ...(kind === "ai" && attempts.length > 0 && { costUsd, costIncomplete }),
  };
}

function summaryOf(each: InstanceState, items: InstanceState[]): Step {
  const byStatus = Map.groupBy(items, ({ status }) => status);
  const status =
    [...INTEREST, "pending" as const, "cancelled" as const].find((notable) => byStatus.has(notable)) ??
    items[0]?.status ??
    "pending";
  const attempts = items.flatMap((item) => item.attempts);
  const startedAt = attempts.reduce((first, attempt) => Math.min(first, attempt.startedAt), Infinity);
  const endedAt = attempts.reduce((last, attempt) => Math.max(last, attempt.endedAt ?? Infinity), 0);
  const costUsd = items.reduce((sum, item) => sum + item.costUsd, 0);
  return {
    node: {
      id: `${each.key}[*]`,
      key: each.key,
      kind: "items",
      title: formatCount(items.length, "item"),
      cell: each.within?.[0] ?? each.id,
      detail: [...byStatus].map(([name, { length }]) => `${length} ${name}`).join(" · "),
      status,
      spans:
        attempts.length === 0
          ? []
          : [{ kind: "work", status, startedAt, endedAt: endedAt === Infinity ? undefined : endedAt }],
      costUsd: costUsd || undefined,
      costIncomplete: items.some(({ costIncomplete }) => costIncomplete) || undefined,
    },
    edges: [],
    handler: false,
    ownLane: true,
    children: [],
  };
}

function detailOf(instance: InstanceState, now: number): string {
  const { attempts, status, costUsd, costIncomplete, result } = instance;
  if (attempts.length === 0 || status === "waiting") return status;
  const count = attemptCount(instance);
  const waitedMs = (): number =>
    spansOf(instance).reduce((sum, { startedAt, endedAt = now }) => sum + endedAt - startedAt, 0);
  const parts = [
    formatDuration(instance.kind === "approval" ? waitedMs() : instanceDurationMs(instance, now)),
    count > 1 && `attempt ${count}`,
    (costUsd > 0 || costIncomplete) && formatCost(costUsd, costIncomplete),
    result?.cached && "cached",
    result?.standIn,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** Waits come after the work that they interrupt, so that they are drawn over it. */
function spansOf({ attempts, questions, kind }: InstanceState): Span[] {
  if (kind === "approval") {
    // An attempt ends when its run parks, but the wait goes on until the answer, or until it is asked again.
    return attempts.map(({ status, startedAt, endedAt }, index): Span => {
      const next = attempts[index + 1]?.startedAt;
      const asked = questions.findLast(({ askedAt }) => startedAt <= askedAt && askedAt < (next ?? Infinity));
      const until = asked?.answer?.at ?? (status === "waiting" ? next : undefined);
      return { kind: "wait", status, startedAt, endedAt: endedAt && Math.max(endedAt, until ?? endedAt) };
    });
  }
  const work = attempts.map(({ status, startedAt, endedAt, stamp }): Span => ({
    kind: "work",
    status,
    startedAt,
    endedAt,
    stamp,
  }));
  const waits = questions.map(({ askedAt, answer }): Span => {
    const endedAt = answer?.at ?? attempts.findLast(({ startedAt }) => startedAt <= askedAt)?.endedAt;
    return { kind: "wait", status: "waiting", startedAt: askedAt, endedAt };
  });
  return [...work, ...waits];
}

/** What an AI cell's agents did, if it had subagents. `caller` is the id of the cell's node. */
export function graftOf(
  instance: InstanceState,
  caller: string,
  compact: boolean | undefined,
  usage?: SubagentUsage,
): Graft | undefined {
  const { key, id, within, attempts, status } = instance;
  if (!attempts.some(({ activity }) => activity.some(({ type }) => type === "subagent-started"))) return undefined;
  const events = attempts.flatMap(({ activity }) => activity);
  const unfinished = status === "running" || status === "waiting" ? "running" : "interrupted";
  const turns = turnsOf(events, { prefix: `${key}:`, unfinished });
  if (usage) addSubagentUsage(turns.nodes, `${key}:`, attempts, usage);
  const graph = compact ? subagentsOnly(turns, caller) : turns;
  const nodes = graph.nodes.map((node) => ({ ...node, key, container: caller, cell: within?.[0] ?? id }));
  const main = nodes.filter(({ lane }) => lane === MAIN_LANE);
  const opening = main.slice(0, 1).map(({ id: to }) => ({ from: caller, to, kind: "sequence" as const }));
  return { ...graph, nodes, edges: [...opening, ...graph.edges], exits: [main.at(-1)?.id ?? caller] };
}
