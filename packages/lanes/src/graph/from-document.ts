import type { Cell, CellId, Pipeline } from "@lanebook/document";
import { assemble } from "./assemble.ts";
import type { WorkflowGraph } from "./model.ts";
import type { Step } from "./steps.ts";

export interface DocumentSource {
  pipeline: Pipeline;
  /** The sub-pipelines to draw in full, by the id of their `pipeline` cell's node. */
  expanded?: ReadonlyMap<string, Pipeline>;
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

export function graphOfDocument({ pipeline, expanded }: DocumentSource): WorkflowGraph {
  const stepsOf = (cells: Cell[], home: Pipeline, prefix: string, owner: CellId | undefined, inEach: boolean): Step[] =>
    cells.map((cell, index) => {
      const id = prefix + cell.id;
      const called = cell.kind === "pipeline" ? expanded?.get(id) : undefined;
      const { critiques } = cell.options;
      return {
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
    });
  return assemble(stepsOf(pipeline.cells, pipeline, "", undefined, false));
}
