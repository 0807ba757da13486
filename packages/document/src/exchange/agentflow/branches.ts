import type { Ids } from "../ids.ts";
import { type FlowGraph, lineOf, type Link, reachable, setOptions, type Step, wordsOf } from "./graph.ts";

/** Each fork doubles the cases to look at. Past this many, every join keeps its condition. */
const MOST_FORKS = 10;
const REPAIRS = /\b(fix|repair|resolve|retry|fall ?back)\b/i;

function firing({ from, on }: Link): string {
  if (on === "always") return `${from.id}.status != 'skipped'`;
  return `${from.id}.status == '${on === "success" ? "succeeded" : "failed"}'`;
}

/** The cells whose failure the run goes on from: their failure branch meets the ordinary way again. */
function findForks(graph: FlowGraph): Set<Step> {
  const forks = new Set<Step>();
  for (const { from, to, on, guessed } of graph.links) {
    if (on !== "failure") continue;
    const branch = reachable(graph, to);
    const rejoins = graph.links.some(
      (other) => branch.has(other.to) && !branch.has(other.from) && other.on !== "failure",
    );
    if (
      rejoins ||
      from.draft.options?.["allow-failure"] ||
      (guessed && (branch.size > 1 || to.parent?.draft.kind === "loop"))
    )
      forks.add(from);
  }
  return forks;
}

/**
 * Turns edges into `needs`. There a node runs when any edge into it fires, and here it waits for all, so a fork gets
 * `allow-failure` and its branches get `if`.
 */
export function resolveBranches(graph: FlowGraph, ids: Ids): void {
  for (const link of graph.links) {
    const each = lineOf(link.from.parent).findLast(
      (outer) => outer.draft.kind === "each" && !lineOf(link.to).includes(outer),
    );
    if (!each) continue;
    graph.notices.push(`${link.to.id} waits for all of ${each.id}, not for ${link.from.id} inside it.`);
    link.from = each;
  }
  const forks = [...findForks(graph)];
  const cases = Array.from({ length: 2 ** Math.min(forks.length, MOST_FORKS) }, (_, bits) => bits);
  const incoming = (step: Step): Link[] => graph.links.filter(({ to }) => to === step);

  const reach = new Map<Step, boolean[]>();
  /** In which of the cases, each a choice of the forks that fail, a step runs. */
  const runsIn = (step: Step): boolean[] => {
    const known = reach.get(step);
    if (known) return known;
    const links = incoming(step);
    const fires = ({ from, on, guessed }: Link, bits: number): boolean => {
      const fails = forks.includes(from) && (bits >> forks.indexOf(from)) % 2 === 1;
      // A node that only looked like a handler ran either way, and so did all after it.
      return (
        runsIn(from)[bits] === true &&
        (on === "always" || (guessed && forks.includes(from)) || (on === "failure") === fails)
      );
    };
    const runs = cases.map((bits) => links.length === 0 || links.some((link) => fires(link, bits)));
    reach.set(step, runs);
    return runs;
  };

  // The check of a loop has the option already, and fails its loop in the end.
  const excused = forks.filter(({ draft }) => !draft.options?.["allow-failure"]);
  for (const fork of excused) setOptions(fork, { "allow-failure": true });
  for (const step of graph.steps.values()) {
    const links = incoming(step);
    const isHandler =
      links.length > 0 &&
      links.every(({ from, on, guessed }) => on === "failure" && (guessed || !forks.includes(from)));
    const guarded = !isHandler && (!runsIn(step).every(Boolean) || (forks.length > MOST_FORKS && links.length > 0));
    if (guarded) setOptions(step, { if: [...new Set(links.map(firing))].join(" || ") });
    step.conditional = guarded || isHandler;
    const needs = links.map(({ from, on }) => [from.id, isHandler || !forks.includes(from) ? on : "success"] as const);
    step.needs = [...new Map(needs)].map(([from, on]) => ({ from, on }));
    if (
      links.filter(({ on }) => on !== "failure").length > 1 &&
      links.every(({ from }) => runsIn(from).every(Boolean))
    ) {
      graph.notices.push(
        `${step.id} needs all of ${step.needs.map(({ from }) => from).join(", ")} to succeed. There any one edge started it.`,
      );
    }
  }
  for (const { id, children, draft } of graph.steps.values()) {
    if (draft.kind !== "each") continue;
    for (const [index, child] of children.entries()) {
      const before = children[index - 1];
      if (before && child.needs.length === 0 && !reachable(graph, child).has(before))
        child.needs.push({ from: before.id, on: "success" });
    }
    graph.notices.push(`${id} counts $LOOP_INDEX from 0, and fails if any item does.`);
  }
  for (const fork of excused) reportFailure(graph, fork, ids);
}

/**
 * A failure branch that is not plainly a repair may be a rollback, so a cell reports the failure and fails the run.
 * It is the last cell of its item or of the document, where it holds nothing back.
 */
function reportFailure(graph: FlowGraph, fork: Step, ids: Ids): void {
  const handlers = graph.links.flatMap(({ from, to, on }) => (from === fork && on === "failure" ? to : []));
  if (handlers.every((handler) => REPAIRS.test(wordsOf(handler)))) {
    const names = handlers.map(({ id }) => id).join(" and ");
    graph.notices.push(`${names} looks meant to repair a failure of ${fork.id}, so the run can succeed after one.`);
    return;
  }
  const parent = lineOf(fork.parent).find(({ draft }) => draft.kind === "each") ?? graph.root;
  const id = ids.for(`${fork.id}-failed`);
  const draft = { kind: "shell", title: "Report the failure", body: `echo "${fork.id} failed" >&2\nexit 1` } as const;
  const step: Step = { id, draft, needs: [{ from: fork.id, on: "failure" }], parent, children: [], conditional: true };
  parent.children.push(step);
  graph.steps.set(id, step);
  graph.notices.push(
    `The run goes on after a failure of ${fork.id}, and ${id} then fails it. Delete ${id} if the failure branch puts things right.`,
  );
}

/** All that has ended by the time that `step` starts, nearest first. */
export function upstreamOf({ steps }: FlowGraph, step: Step): Step[] {
  const found = new Set<Step>();
  const add = (other: Step | undefined): void => {
    if (!other || found.has(other)) return;
    for (const child of other.children.toReversed()) add(child);
    found.add(other);
  };
  const follow = (from: Step): void => {
    for (const need of lineOf(from).flatMap(({ needs }) => needs)) add(steps.get(need.from));
  };
  follow(step);
  for (const earlier of found) follow(earlier);
  return [...found];
}
