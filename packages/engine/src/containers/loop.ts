import { type CellId, referencesIn } from "@lanebook/document";
import { haltContainer, haltOver, endingUnder } from "../scheduler/halts.ts";
import { failedHard, type Instance, type Named, resultOf, type Scope } from "../scheduler/instance.ts";
import { clearTimer, type Schedule, setTimer } from "../scheduler/schedule.ts";
import { announce, innerScope, instantiate, locate, newInstance, plainCell, showAfter } from "../scheduler/scopes.ts";
import { test } from "../values/expressions.ts";
import { read } from "../values/references.ts";
import { type Gap, isGap } from "../values/value.ts";

export const DEFAULT_ROUNDS = 5;

/** The cells of a round whose end `until` waits for: those that it names, and the critics that may send them back. */
function watchedCells(loop: Instance, scope: Scope): CellId[] {
  const named = loop.options.until ? referencesIn(loop.options.until) : [];
  const inside = named
    .flatMap((reference) => (reference.to === "cell" ? locate(scope, reference.id).source : []))
    .filter((source) => source.scope === scope);
  const ids = new Set(inside.map(({ cell }) => cell.id));
  const { byId } = scope.file.pipeline;
  const within = (id: CellId | undefined, members: CellId[]): boolean =>
    id !== undefined && (members.includes(id) || within(byId.get(id)?.parent, members));
  const critics = [...scope.instances.values()].filter(
    ({ cell: { review } }) => review && [...ids].some((id) => within(id, review)),
  );
  return [...ids, ...critics.map(({ cell }) => cell.id)];
}

export function openLoop(schedule: Schedule, loop: Instance): void {
  const { key, cell, options } = loop;
  const { until, delay, max = DEFAULT_ROUNDS } = options;
  const singleRound = !loop.scope.where.within && schedule.choice.hosts.has(cell.id);
  let done: boolean | Gap | undefined;

  const judge = (round: Instance, scope: Scope): boolean | Gap => {
    if (!until) return round.info.position >= max;
    const outcome = test(until, (reference) => read(schedule, scope, reference));
    return isGap(outcome) && (outcome.why === "missing" || outcome.why === "absent") ? false : outcome;
  };

  const openRound = (): void => {
    const iteration = loop.children.length + 1;
    const roundKey = `${key}#${iteration}`;
    const names = new Map<string, Named>([["iteration", { read: () => iteration, defining: true }]]);
    const inner = innerScope(loop, roundKey, "", { names, where: { iteration } });
    inner.rank = [...loop.rank, iteration];
    const info = {
      key: roundKey,
      id: cell.id,
      kind: "round",
      parent: key,
      position: iteration,
      ...inner.where,
    } as const;
    const round = newInstance(plainCell(cell.id, { children: cell.children }), info, loop.scope, loop);
    Object.assign(round, { inner, quiet: loop.quiet || !loop.selected });
    loop.bequest = loop.children.at(-1)?.passes ?? loop.inherited;
    showAfter([round], loop.children.slice(-1));
    loop.children.push(round);
    loop.open++;
    done = undefined;

    let watched: CellId[] | undefined;
    inner.watch = ({ cell: ended }) => {
      watched ??= watchedCells(loop, inner);
      if (done !== undefined || singleRound || !watched.includes(ended.id)) return;
      if (!watched.every((id) => inner.instances.get(id)?.phase === "ended")) return;
      done = judge(round, inner);
      const lastChance = done === false && iteration >= max;
      // After a real failure the round goes on as any container would, so that its handlers run.
      if ((done !== true && !lastChance) || !loop.selected || [...inner.instances.values()].some(failedHard)) return;
      const reason = { code: "loop-ended", message: done ? "the loop had ended" : "the loop had no round left" };
      haltContainer(schedule, round, { status: "skipped", reason, stops: "none", spares: "always" });
    };
    announce(schedule, [round]);
    schedule.agenda.push({ do: "admit", instance: round });
  };

  loop.proceed = () => {
    if (loop.open > 0) return true;
    const last = loop.children.at(-1);
    if (!last?.inner) {
      openRound();
      return true;
    }
    if (singleRound || (loop.selected && last.ending?.status !== "succeeded")) return false;
    done ??= judge(last, last.inner);
    if (done === true) return false;
    if (isGap(done)) {
      if (done.why === "unknown") loop.uncertain = `up to ${max} rounds`;
      else loop.verdict ??= { status: "failed", reason: done.reason };
      return false;
    }
    const next = `${key}#${loop.children.length + 1}`;
    if (!loop.selected && !schedule.setup.elsewhere?.has(next)) return false;
    if (loop.selected && loop.children.length >= max) {
      const reason = {
        code: "out-of-rounds",
        message: `until= was still false after ${max} ${max === 1 ? "round" : "rounds"}`,
      };
      loop.verdict ??= { status: "failed", reason };
      return false;
    }
    const halt = haltOver(last);
    if (halt) {
      clearTimer(schedule, pause);
      loop.verdict ??= endingUnder(halt);
      return false;
    }
    if (pause.timer !== undefined) return true;
    const wasWork = last.active && resultOf(last) !== undefined && !schedule.setup.rehearsal;
    if (!delay || !wasWork) openRound();
    else {
      pause.timer = setTimer(schedule, delay, "delay", () => {
        pause.timer = undefined;
        openRound();
      });
    }
    return true;
  };
  const pause: { timer?: number } = {};
}

export function openRound(schedule: Schedule, round: Instance): void {
  if (round.inner) round.children = instantiate(schedule, round, round.inner, round.cell.children);
}
