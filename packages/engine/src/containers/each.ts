import type { Cell } from "@lanebook/document";
import { endingUnder, haltOver } from "../scheduler/halts.ts";
import { pass } from "../scheduler/ending.ts";
import { failedHard, type Instance, type Legacy, type Named, resultOf } from "../scheduler/instance.ts";
import { mergeLegacies } from "../scheduler/legacy.ts";
import { emit, type Schedule } from "../scheduler/schedule.ts";
import { announce, innerScope, instantiate, newInstance, plainCell, showAfter } from "../scheduler/scopes.ts";
import { DEFAULT_CONCURRENCY } from "../scheduler/slots.ts";
import { evaluate } from "../values/expressions.ts";
import { read } from "../values/references.ts";
import { excerpt, Gap, isGap, jsonOf, parseJson, textOf, type Value } from "../values/value.ts";

export const ITEM_LIMIT = 10_000;
const LABEL_LENGTH = 80;

function listOf(schedule: Schedule, { options, scope }: Instance, reveal: boolean): Value[] | Gap {
  if (!options.over) return new Gap("refused", "it has no over=");
  const value = evaluate(options.over, (reference) => read(schedule, scope, reference, reveal));
  if (isGap(value)) return value;
  const list = typeof value === "string" ? parseJson(value) : value;
  if (!Array.isArray(list)) {
    return new Gap(
      "refused",
      `over= needs a list, and got ${excerpt(value)}. For the lines of a cell's output, use its .lines`,
    );
  }
  return list;
}

/** Items are keyed by what they are, not where they stand, so results survive a list that is reordered or grows. */
function itemKeys(schedule: Schedule, list: Value[]): string[] {
  const seen = new Map<string, number>();
  return list.map((item) => {
    const text = textOf(item);
    const short =
      text.length > LABEL_LENGTH ? `${text.slice(0, LABEL_LENGTH / 2)}…${schedule.world.digest(text)}` : text;
    const count = (seen.get(short) ?? 0) + 1;
    seen.set(short, count);
    return `[${JSON.stringify(short).slice(1, -1).replaceAll('\\"', '"').replaceAll("]", "\\]")}]${count > 1 ? `~${count}` : ""}`;
  });
}

/** An item depends on what came before the cell that listed it, but not on the rest of the list. */
function bequestOf({ inherited, links, options }: Instance): Legacy {
  const listers = new Set(
    options.over ? links.filter(({ edge }) => edge.why === "reference").map(({ source }) => source) : [],
  );
  const marks = new Map(Object.entries(inherited.marks));
  for (const lister of listers) {
    if (lister.cell.kind === "approval" || !marks.delete(lister.key)) continue;
    for (const [key, mark] of Object.entries(lister.inherited.marks)) marks.set(key, mark);
  }
  return { ...inherited, marks: Object.fromEntries(marks) };
}

export function openEach(schedule: Schedule, each: Instance): Gap | undefined {
  const { options, key, cell } = each;
  const listed = listOf(schedule, each, false);
  if (isGap(listed) && listed.why !== "unknown") return listed;
  const list = isGap(listed) ? [listed] : listed.slice(0, options.limit);
  if (list.length > ITEM_LIMIT)
    return new Gap("refused", `over= lists ${list.length} items, and the limit is ${ITEM_LIMIT}`);
  if (isGap(listed)) each.unknown = true;
  else emit(schedule, each, { type: "items-listed", key, listed: listed.length, taken: list.length });

  let revealed: Value[] | Gap | undefined;
  const reveal = (index: number): Value | Gap => {
    if (!revealed || isGap(revealed)) revealed = listOf(schedule, each, true);
    return isGap(revealed) ? revealed : (revealed[index] ?? null);
  };
  const suffixes = isGap(listed) ? ["[…]"] : itemKeys(schedule, list as Value[]);
  each.bequest = bequestOf(each);
  each.children = list.map((value, index) => {
    const suffix = suffixes[index] ?? "";
    const shown = isGap(value) ? undefined : (JSON.parse(jsonOf(value)) as unknown);
    const names = new Map<string, Named>([
      [options.as ?? "item", { read: (truly) => (truly ? reveal(index) : value), defining: true }],
      ["index", { read: () => index, defining: false }],
    ]);
    const inner = innerScope(each, key + suffix, suffix, { names, where: { item: shown } });
    inner.rank = [...each.rank, index];
    const title = isGap(value) ? undefined : textOf(value).slice(0, 2 * LABEL_LENGTH);
    const info = {
      key: key + suffix,
      id: cell.id,
      kind: "item",
      title,
      parent: key,
      position: index,
      ...inner.where,
    } as const;
    const item = newInstance(plainCell(cell.id, { children: cell.children }), info, each.scope, each);
    return Object.assign(item, {
      inner,
      quiet: each.quiet || !each.selected,
      uncertain: isGap(value) ? "once for each item" : undefined,
    });
  });
  announce(schedule, each.children);

  const caps =
    each.pools.filter(({ fixed }) => fixed).length > 0 ? each.pools.map(({ size }) => size) : [DEFAULT_CONCURRENCY];
  each.seats = Math.min(...caps);
  let next = 0;
  each.proceed = () => {
    for (; next < each.children.length && (each.seats ?? 0) > 0; next++) {
      const item = each.children[next];
      if (!item) break;
      each.open++;
      const halt = haltOver(item);
      if (halt) {
        pass(schedule, item, endingUnder(halt));
        continue;
      }
      item.seated = true;
      each.seats = (each.seats ?? 0) - 1;
      schedule.agenda.push({ do: "admit", instance: item });
    }
    return next < each.children.length;
  };
  return undefined;
}

function stepCell(each: Instance, step: NonNullable<Instance["step"]>): Cell {
  const { setup } = each.options;
  const titles = {
    open: "Open the worktree",
    setup: "Set up the worktree",
    merge: "Merge",
    close: "Close the worktree",
  };
  const id = `${each.cell.id}.${step === "open" ? "worktree" : step}`;
  const index = step === "open" ? -2 : step === "setup" ? -1 : Number.MAX_SAFE_INTEGER;
  if (step !== "setup" || !setup) return plainCell(id, { kind: "git", title: titles[step], index, definition: step });
  const references = setup.variables.map(({ reference }) => reference);
  return plainCell(id, {
    kind: "shell",
    title: titles[step],
    index,
    script: setup,
    references,
    definition: setup.code,
  });
}

/** Runs an item's cells, in a worktree between the steps that open it and merge or close it. */
export function openItem(schedule: Schedule, item: Instance): void {
  const { parent: each, inner } = item;
  if (!each || !inner) return;
  const { worktree, setup, merge } = each.options;
  const { hosts, finished } = schedule.choice;
  const whole = !hosts.has(each.cell.id) || finished.has(each.cell.id) || each.scope.where.within !== undefined;
  const stages: (Instance["step"] | undefined)[] = [undefined];
  if (setup) stages.unshift("setup");
  if (worktree) stages.unshift("open");
  if (worktree && whole) stages.push(merge ? "merge" : "close");

  let latest: Instance[] = [];
  item.proceed = () => {
    if (item.open > 0) return true;
    if (stages.length === 0 || latest.some((child) => failedHard(child) || !passed(child))) return false;
    const opener = latest.find(({ step }) => step === "open");
    if (opener) item.worktree = resultOf(opener)?.output?.text;
    if (latest.length > 0) item.bequest = mergeLegacies(latest.map(({ passes }) => passes));
    const step = stages.shift();
    const before = latest;
    latest = instantiate(schedule, item, inner, step ? [stepCell(each, step)] : item.cell.children);
    for (const child of latest) Object.assign(child, step && { step, selected: item.selected });
    showAfter(latest, before);
    item.children.push(...latest);
    return true;
  };
}

function passed({ ending }: Instance): boolean {
  return ending?.status === "succeeded" || ending?.status === "skipped" || ending?.status === "failed";
}
