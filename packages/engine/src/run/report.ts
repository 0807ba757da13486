import { type CellStatus, type InstanceInfo, isWork, type Key, type Result, type RunStatus } from "./result.ts";
import type { InstanceState, RunState } from "./state.ts";

/** How people name a cell from outside: its id, after those of the `pipeline` cells around it. */
export function addressOf({ id, within }: Pick<InstanceInfo, "id" | "within">): string {
  return within ? [...within, id].join("/") : id;
}

/** The run's instances, each container before its children, siblings in the order of the document, list or rounds. */
export function orderedInstances(run: RunState): InstanceState[] {
  const children = new Map<Key | undefined, InstanceState[]>();
  for (const instance of run.instances.values()) {
    if (!instance.listed) continue;
    const siblings = children.get(instance.parent);
    if (siblings) siblings.push(instance);
    else children.set(instance.parent, [instance]);
  }
  const ordered: InstanceState[] = [];
  const visit = (parent?: Key): void => {
    for (const instance of children.get(parent)?.toSorted((a, b) => a.position - b.position) ?? []) {
      ordered.push(instance);
      visit(instance.key);
    }
  };
  visit();
  return ordered;
}

function totalMs(spans: { startedAt: number; endedAt?: number }[], now: number): number {
  return spans.reduce((sum, { startedAt, endedAt }) => sum + (endedAt ?? now) - startedAt, 0);
}

/** Time at work. The gaps before a resume do not count. */
export function runDurationMs(run: RunState, now = run.updatedAt): number {
  return totalMs(run.sittings, now);
}

export function instanceDurationMs(instance: InstanceState, now: number): number {
  return totalMs(instance.attempts, now);
}

/** An attempt that was parked and then taken up again counts once. */
export function attemptCount({ attempts }: InstanceState): number {
  return attempts.filter(({ status }, index) => status !== "waiting" || index === attempts.length - 1).length;
}

/** The result that belongs to what the instance shows. One that awaits its turn in a resume shows none. */
export function shownResult(instance: InstanceState): Result | undefined {
  return instance.borrowed || instance.status === instance.result?.status ? instance.result : undefined;
}

export interface CellReport {
  id: string;
  key: Key;
  kind: InstanceInfo["kind"];
  status: CellStatus;
  reason?: string;
  output?: string;
  outputFile?: string;
  exitCode?: number;
  attempts: number;
  cached: boolean;
  /** `null` when all that is known is that something may have been spent. */
  costUsd: number | null;
  costIncomplete?: boolean;
  tokens?: { input: number; output: number };
  durationMs: number;
  item?: unknown;
  iteration?: number;
  /** How many versions a critic asked for, if more than one. */
  rounds?: number;
  note?: string;
  answer?: Result["answer"];
  /** Names only. */
  exports?: string[];
  warnings?: string[];
  standIn?: Result["standIn"];
}

export interface RunReport {
  run: string;
  pipeline: string;
  status: RunStatus;
  reason?: string;
  costUsd: number | null;
  costIncomplete?: boolean;
  durationMs: number;
  standIn?: Result["standIn"];
  notices?: string[];
  cells: CellReport[];
}

/** The run as `--json` prints it. `locate` makes a path in the store absolute. */
export function reportRun(run: RunState, locate: (file: string) => string): RunReport {
  const instances = orderedInstances(run);
  const replaced = new Set<Key | undefined>();
  const cells: CellReport[] = [];
  for (const instance of instances) {
    if (instance.replacedBy || replaced.has(instance.parent)) replaced.add(instance.key);
    else if (instance.kind !== "item" && instance.kind !== "round") cells.push(reportCell(run, instance, locate));
  }
  return {
    run: run.id,
    pipeline: run.path,
    status: run.status,
    reason: run.reason?.message,
    ...reportCost(run.costUsd, run.costIncomplete),
    durationMs: runDurationMs(run),
    standIn: run.settings.replay ? "replay" : run.settings.stubs && "stub",
    notices: run.notices.length > 0 ? run.notices.map(({ message }) => message) : undefined,
    cells,
  };
}

function reportCost(usd: number, costIncomplete?: boolean): Pick<CellReport, "costUsd" | "costIncomplete"> {
  return { costUsd: costIncomplete && usd === 0 ? null : Number(usd.toFixed(9)), costIncomplete };
}

/** The instance and the revisions that it replaced, oldest first. */
export function revisionsOf(run: RunState, instance: InstanceState): InstanceState[] {
  const earlier = instance.replaces === undefined ? undefined : run.instances.get(instance.replaces);
  return earlier ? [...revisionsOf(run, earlier), instance] : [instance];
}

function reportCell(run: RunState, instance: InstanceState, locate: (file: string) => string): CellReport {
  const result = shownResult(instance);
  const revisions = revisionsOf(run, instance);
  const sum = (amount: (revision: InstanceState) => number): number =>
    revisions.reduce((total, revision) => total + amount(revision), 0);
  const models = revisions.flatMap(({ attempts }) =>
    attempts.flatMap(({ usage }) => Object.values(usage?.models ?? {})),
  );
  const warnings = instance.attempts.at(-1)?.warnings ?? [];
  return {
    id: addressOf(instance),
    key: instance.key,
    kind: instance.kind,
    status: instance.status,
    reason: instance.reason?.message ?? instance.attempts.at(-1)?.because,
    output: result?.output?.text,
    outputFile: result?.output?.file && locate(result.output.file),
    exitCode: result?.exitCode,
    attempts: attemptCount(instance),
    cached: result?.cached !== undefined,
    // A container shows none, so that the cells' costs add up to the run's.
    ...(!isWork(instance)
      ? { costUsd: 0 }
      : reportCost(
          sum(({ costUsd }) => costUsd),
          revisions.some(({ costIncomplete }) => costIncomplete) || undefined,
        )),
    tokens:
      models.length > 0
        ? {
            input: models.reduce(
              (total, used) => total + used.inputTokens + used.cacheReadTokens + used.cacheWriteTokens,
              0,
            ),
            output: models.reduce((total, used) => total + used.outputTokens, 0),
          }
        : undefined,
    durationMs: sum((revision) => instanceDurationMs(revision, run.updatedAt)),
    item: instance.item,
    iteration: instance.iteration,
    rounds: instance.revision,
    note: result?.note,
    answer: result?.answer,
    exports: result?.exports && Object.keys(result.exports),
    warnings: warnings.length > 0 ? warnings : undefined,
    standIn: result?.standIn,
  };
}
