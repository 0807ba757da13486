import { everyCell } from "../arrange.ts";
import type { Ids } from "../ids.ts";
import { type FlowGraph, lineOf, type Link, reachable, setOptions, type Step } from "./graph.ts";

/** There, an edge that leads back is followed up to three times. */
const PASSES = 4;

/** Takes out the edges that lead back, found by walking forward from the nodes that nothing leads to. */
function takeBackLinks(graph: FlowGraph): Link[] {
  const back: Link[] = [];
  const state = new Map<Step, "open" | "done">();
  const walk = (step: Step): void => {
    if (state.has(step)) return;
    state.set(step, "open");
    step.children.forEach(walk);
    for (const link of graph.links.filter(
      ({ from }) => lineOf(step).includes(from) && (from === step || step.children.length === 0),
    )) {
      if (state.get(link.to) !== "open") walk(link.to);
      else if (!back.includes(link)) back.push(link);
    }
    state.set(step, "done");
  };
  const isEntry = (step: Step): boolean => !graph.links.some(({ to }) => to === step);
  [...graph.root.children.filter(isEntry), ...graph.root.children].forEach(walk);
  graph.links = graph.links.filter((link) => !back.includes(link));
  return back;
}

/** The two cells, or the containers around them, that stand side by side. */
function asSiblings({ from, to }: Link): { last: Step; first: Step; parent: Step } {
  const parent = lineOf(from.parent).find((outer) => lineOf(to.parent).includes(outer));
  const [last, first] = [from, to].map((step) => lineOf(step).find((inner) => inner.parent === parent));
  if (!parent || !last || !first) throw new Error("Every step is under the root");
  return { last, first, parent };
}

/** The cells that have to fail for an edge that leads back to be followed. None, if it is followed anyway. */
function checksBefore(graph: FlowGraph, link: Link): Step[] {
  if (link.on === "failure") return [link.from];
  const ordinary = reachable({ links: graph.links.filter(({ on }) => on !== "failure") }, link.to);
  if (ordinary.has(link.from)) return [];
  const leading = graph.links.filter(
    ({ from, to, on }) => on === "failure" && ordinary.has(from) && reachable(graph, to).has(link.from),
  );
  return [...new Set(leading.map(({ from }) => from))];
}

function wrapInLoop(graph: FlowGraph, link: Link, ids: Ids): void {
  const { last, first, parent } = asSiblings(link);
  const after = reachable(graph, first);
  const members = parent.children.filter(
    (sibling) =>
      everyCell([sibling]).some((inner) => after.has(inner as Step)) &&
      (sibling === last || reachable(graph, sibling).has(link.from)),
  );
  const checks = checksBefore(graph, link);
  const until = checks.map(({ id }) => `${id}.status != 'failed'`).join(" && ") || undefined;
  const draft = { kind: "loop", options: { until, max: PASSES } } as const;
  const loop: Step = { id: ids.for(`repeat-${first.id}`), draft, needs: [], parent, children: members };
  parent.children = parent.children.flatMap((sibling) =>
    sibling === members[0] ? loop : members.includes(sibling) ? [] : sibling,
  );
  for (const member of members) member.parent = loop;
  graph.steps.set(loop.id, loop);
  for (const check of checks) setOptions(check, { "allow-failure": true });

  const isInside = (step: Step): boolean => lineOf(step).includes(loop);
  for (const other of graph.links) {
    if (other.to === first && !isInside(other.from)) other.to = loop;
    if (isInside(other.from) && !isInside(other.to) && (other.on === "success" || other.from === link.from))
      other.from = loop;
  }
  const how = until
    ? `until ${checks.map(({ id }) => id).join(" and ")} ${checks.length > 1 ? "do" : "does"} not fail, at most ${PASSES} times, and then fails`
    : `${PASSES} times`;
  graph.notices.push(`The edge from ${link.from.id} back to ${link.to.id} is the loop ${loop.id}, which runs ${how}.`);
}

/** An approval that sends work back becomes its critic, and any other edge that leads back becomes a loop. */
export function resolveBackLinks(graph: FlowGraph, ids: Ids): void {
  const back = takeBackLinks(graph).toSorted((a, b) => reachable(graph, a.to).size - reachable(graph, b.to).size);
  const isOnly = (link: Link): boolean =>
    back.every((other) => other === link || (other.to !== link.to && other.from !== link.from));
  const reviews = back.filter(
    (link) =>
      link.on === "failure" && link.from.draft.kind === "approval" && link.to.draft.kind !== "approval" && isOnly(link),
  );
  for (const link of back) if (!reviews.includes(link)) wrapInLoop(graph, link, ids);
  for (const link of reviews) {
    const { last, first } = asSiblings(link);
    if (last !== link.from) {
      wrapInLoop(graph, link, ids);
      continue;
    }
    setOptions(last, { critiques: first.id, rounds: PASSES });
    graph.notices.push(`${last.id} offers Revise, which sends ${first.id} back with a note. Reject now ends the run.`);
  }
}
