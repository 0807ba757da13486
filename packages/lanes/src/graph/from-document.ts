import type { Cell, CellId, Pipeline } from "@lanebook/document";
import type { InstanceState, RunState } from "@lanebook/engine";
import { assemble } from "./assemble.ts";
import { graftOf, progressOf, stepsOfRun } from "./from-run.ts";
import type { WorkflowGraph } from "./model.ts";
import type { Step } from "./steps.ts";

export interface DocumentSource {
  pipeline: Pipeline;
  /** The sub-pipelines to draw in full, by the id of their `pipeline` cell's node. */
  expanded?: ReadonlyMap<string, Pipeline>;
  /** What became of each cell, to be drawn over the document as it is now. The cells' runs may differ. */
  resultOf?: (id: CellId) => CellResult | undefined;
  now?: number;
}

export interface CellResult {
  run: RunState;
  instance: InstanceState;
  /** Draw the items, rounds or called cells that ran, in place of the cells that are written inside it. */
  unrolled?: boolean;
}

function typed({ syntax }: Cell, option: string): string | undefined {
  return syntax.attributes.find(({ name }) => name === option)?.text;
}

function detailOf(cell: Cell, { byId }: Pipeline): string {
  const told = (option: string, lead = ""): string | undefined => {
    const text = typed(cell, option);
    return text === undefined ? undefined : lead + text;
  };
  const draft = cell.options.critiques === undefined ? undefined : byId.get(cell.options.critiques);
  const condition = cell.edges.find(({ on }) => on !== undefined && on !== "success")?.on ?? cell.options.on;
  const parts = [
    cell.handler ? (condition === "always" ? "always" : "on failure") : undefined,
    cell.options.manual ? "manual" : undefined,
    draft ? `reviews ${draft.title ?? draft.id}` : undefined,
    told("over", "each of ") ??
      told("until", "until ") ??
      told("src") ??
      told("action", "git ") ??
      told("agent") ??
      told("model"),
    told("if", "if "),
  ];
  return parts.filter((part) => part !== undefined).join(" · ") || cell.kind;
}

export function graphOfDocument({ pipeline, expanded, resultOf, now }: DocumentSource): WorkflowGraph {
  const readers = new Map<RunState, ReturnType<typeof stepsOfRun>>();
  const withResult = (step: Step, result: CellResult | undefined): Step => {
    if (!result) return step;
    const { run, instance, unrolled } = result;
    if (unrolled && !readers.has(run)) readers.set(run, stepsOfRun({ run, compact: true, now }));
    const inside = (unrolled && readers.get(run)?.(instance)) || [];
    const progress = progressOf(instance, now ?? run.updatedAt);
    return {
      ...step,
      node: { ...step.node, ...progress, detail: instance.status === "pending" ? step.node.detail : progress.detail },
      children: inside.length > 0 ? inside : step.children,
      graft: graftOf(instance, step.node.id, true),
    };
  };

  const stepsOf = (cells: Cell[], home: Pipeline, prefix: string, owner: CellId | undefined, inEach: boolean): Step[] =>
    cells.map((cell, index) => {
      const id = prefix + cell.id;
      const called = cell.kind === "pipeline" ? expanded?.get(id) : undefined;
      const { critiques } = cell.options;
      const step: Step = {
        node: {
          id,
          kind: cell.kind,
          title: cell.title ?? cell.id,
          cell: owner ?? cell.id,
          detail: detailOf(cell, home),
        },
        edges: cell.edges.map((edge) => ({ ...edge, from: prefix + edge.from })),
        handler: cell.handler,
        ownLane: inEach && index === 0,
        repeats: cell.kind === "loop" ? id : critiques === undefined ? undefined : prefix + critiques,
        children: called
          ? stepsOf(called.cells, called, `${id}/`, owner ?? cell.id, false)
          : stepsOf(cell.children, home, prefix, owner, cell.kind === "each"),
      };
      return withResult(step, owner === undefined ? resultOf?.(id) : undefined);
    });
  return assemble(stepsOf(pipeline.cells, pipeline, "", undefined, false));
}
