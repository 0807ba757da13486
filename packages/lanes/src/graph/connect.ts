import type { GraphEdge, Repeat } from "./model.ts";
import type { Step } from "./steps.ts";

export interface Connected {
  /** Every step, each container before its children. */
  steps: Step[];
  /** Their kinds are settled once there are lanes. */
  edges: GraphEdge[];
  repeats: Repeat[];
}

const STRENGTH: Record<NonNullable<GraphEdge["why"]>, number> = {
  order: 0,
  needs: 0,
  approval: 1,
  handler: 2,
  final: 3,
  reference: 4,
};

/** Turns what each step waits for into edges between nodes. An edge out of a container leaves from its last cells. */
export function connect(top: Step[]): Connected {
  const steps: Step[] = [];
  const parents = new Map<Step, Step>();
  const collect = (step: Step): void => {
    steps.push(step);
    for (const child of step.children) {
      parents.set(child, step);
      child.node.container = step.node.id;
      collect(child);
    }
    if (step.children.length > 0) step.node.opens = true;
  };
  top.forEach(collect);
  const byId = new Map(steps.map((step) => [step.node.id, step]));

  const followsSibling = new Set<Step>();
  const followed = new Set<Step>();
  for (const step of steps) {
    for (const { from } of step.edges) {
      const source = byId.get(from);
      if (!source || parents.get(source) !== parents.get(step)) continue;
      followsSibling.add(step);
      // A cell with only a handler after it is still where the ordinary way ends.
      if (source.handler || !step.handler) followed.add(source);
    }
  }
  const exits = new Map<Step, string[]>();
  for (const step of steps.toReversed()) {
    const last = step.children.filter((child) => !followed.has(child));
    exits.set(
      step,
      step.graft?.exits ?? (last.length > 0 ? last.flatMap((child) => exits.get(child) ?? []) : [step.node.id]),
    );
  }

  const edges: GraphEdge[] = [];
  const repeats: Repeat[] = [];
  for (const step of steps) {
    const to = step.node.id;
    const parent = parents.get(step);
    if (parent && !followsSibling.has(step)) edges.push({ from: parent.node.id, to, kind: "sequence" });
    const drawn = new Set<string>();
    for (const { from: id, why, on } of step.edges.toSorted((a, b) => STRENGTH[a.why] - STRENGTH[b.why])) {
      const source = byId.get(id);
      const kind = why === "reference" ? "data" : "sequence";
      if (!source || drawn.has(kind + id)) continue;
      drawn.add(kind + id);
      for (const from of exits.get(source) ?? [])
        edges.push({ from, to, kind, on, why, via: from === id ? undefined : id });
    }
    const from = step.repeats === to ? exits.get(step)?.at(-1) : to;
    if (step.repeats !== undefined && from !== undefined && byId.has(step.repeats))
      repeats.push({ from, to: step.repeats });
  }
  return { steps, edges, repeats };
}
