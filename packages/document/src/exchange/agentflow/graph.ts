import type { CellId, Condition } from "../../model.ts";
import type { Placed } from "../arrange.ts";
import { asProse, type Unconvertible } from "../conversion.ts";
import type { Ids } from "../ids.ts";
import type { Flow, FlowEdge, FlowNode } from "./shape.ts";

export interface Step extends Placed {
  /** Absent on a cell that the import adds. */
  node?: FlowNode;
  parent?: Step;
  children: Step[];
  /** It does not run in every run that succeeds. */
  conditional?: boolean;
}

export interface Link {
  from: Step;
  to: Step;
  on: Condition;
  /** The edge had no condition, and leads to a node that is plainly there for a failure. */
  guessed?: boolean;
}

export interface FlowGraph {
  root: Step;
  steps: Map<CellId, Step>;
  links: Link[];
  notices: string[];
}

const KINDS = {
  "ai-task": "ai",
  shell: "shell",
  git: "git",
  parallel: "parallel",
  "approval-gate": "approval",
  "sub-pipeline": "pipeline",
  loop: "each",
} as const;
const HANDLES_FAILURE = /\b(roll ?back|on (error|failure)|(fix|handle|report|notify)\b.*\b(fail\w*|errors?))\b/i;

/** What a step is called, for guessing what it is meant for. */
export function wordsOf({ node, id }: Step): string {
  return `${node?.name ?? ""} ${id.replaceAll(/[-_]/g, " ")}`;
}

export function lineOf(step: Step | undefined): Step[] {
  return step ? [step, ...lineOf(step.parent)] : [];
}

export function setOptions({ draft }: Step, options: Placed["draft"]["options"]): void {
  draft.options = { ...draft.options, ...options };
}

function structureErrors({ nodes, edges }: Flow): string[] {
  const errors: string[] = [];
  const ids = new Set<string>();
  const parents = new Map<string, string>();
  for (const { id } of nodes) {
    if (ids.has(id)) errors.push(`two nodes have the id ${id}`);
    ids.add(id);
  }
  for (const { id, type, children, pipeline_ref } of nodes) {
    if (type === "sub-pipeline" && !pipeline_ref) errors.push(`the sub-pipeline ${id} has no pipeline_ref`);
    if (type !== "parallel" && type !== "loop" && children?.length)
      errors.push(`${id} has children, and is neither a parallel nor a loop`);
    for (const child of children ?? []) {
      let outer: string | undefined = id;
      while (outer !== undefined && outer !== child) outer = parents.get(outer);
      if (!ids.has(child)) errors.push(`${id} has the child ${child}, and there is no such node`);
      else if (parents.has(child)) errors.push(`${child} is a child of both ${parents.get(child)} and ${id}`);
      else if (outer === child) errors.push(`${child} is inside itself`);
      else parents.set(child, id);
    }
  }
  for (const { from, to } of edges ?? []) {
    for (const end of [from, to])
      if (!ids.has(end)) errors.push(`the edge from ${from} to ${to} names ${end}, and there is no such node`);
  }
  return errors;
}

/** The nodes as a tree of cells, and the edges between them. Comments become prose, and edges pass through them. */
export function readGraph(flow: Flow, ids: Ids): FlowGraph | Unconvertible {
  const errors = structureErrors(flow);
  if (errors.length > 0) return { errors };
  const notices: string[] = [];
  const root: Step = { id: "", draft: { kind: "group" }, needs: [], children: [] };
  const byNode = new Map<string, Step>();
  let prose: string[] = [];
  for (const node of flow.nodes) {
    if (node.type === "comment") {
      prose.push(asProse([node.name && `**${node.name.trim()}**`, node.instructions].filter(Boolean).join("\n\n")));
      continue;
    }
    const isEmpty = (node.type === "parallel" || node.type === "loop") && !node.children?.length;
    if (isEmpty) notices.push(`${node.id} has no children, so it is a cell that does nothing.`);
    const draft = { kind: isEmpty ? "shell" : KINDS[node.type], title: node.name ?? undefined } as const;
    // The editor there numbers the nodes that people add.
    const id = ids.for(/^node-\d/.test(node.id) && node.name ? "" : node.id, node.name ?? "");
    byNode.set(node.id, { id, node, draft, prose: prose.join("\n\n") || undefined, needs: [], children: [] });
    prose = [];
  }
  root.prose = prose.join("\n\n");
  for (const step of byNode.values()) {
    step.children = step.node?.children?.flatMap((child) => byNode.get(child) ?? []) ?? [];
    for (const child of step.children) child.parent = step;
  }
  root.children = [...byNode.values()].filter(({ parent }) => !parent);
  for (const step of root.children) step.parent = root;

  const edges = flow.edges ?? [];
  const targets = ({ to, condition }: FlowEdge, seen = new Set<string>()): [Step, FlowEdge["condition"]][] => {
    const step = byNode.get(to);
    if (step || seen.has(to)) return step ? [[step, condition]] : [];
    return edges
      .filter(({ from }) => from === to)
      .flatMap((next) => targets({ ...next, condition: condition ?? next.condition }, seen.add(to)));
  };
  const links = edges.flatMap((edge) => {
    const from = byNode.get(edge.from);
    return from
      ? targets(edge).flatMap(([to, condition]): Link[] => {
          if (lineOf(to.parent).includes(from) || lineOf(from.parent).includes(to)) {
            notices.push(
              `The edge from ${from.id} to ${to.id} is not written: a container starts before its cells and ends after them.`,
            );
            return [];
          }
          const guessed = !condition && HANDLES_FAILURE.test(wordsOf(to));
          if (guessed)
            notices.push(
              `${to.id} looks meant for a failure of ${from.id}, so it runs only then. There it ran either way.`,
            );
          return [{ from, to, on: condition ?? (guessed ? "failure" : "success"), guessed }];
        })
      : [];
  });
  const bare = edges.filter(({ condition }) => !condition).length - links.filter(({ guessed }) => guessed).length;
  if (bare > 0)
    notices.push(
      `Edges without a condition (${bare}) now need success. There they fired after a failure or a rejection too.`,
    );
  return { root, steps: new Map([...byNode.values()].map((step) => [step.id, step])), links, notices };
}

/** All that starts only after `start` has: what its edges lead to, and the cells inside those. */
export function reachable({ links }: Pick<FlowGraph, "links">, start: Step): Set<Step> {
  const found = new Set([start]);
  for (const step of found) {
    const around = lineOf(step);
    for (const next of [...step.children, ...links.filter(({ from }) => around.includes(from)).map(({ to }) => to)])
      found.add(next);
  }
  return found;
}
