import type { GraphEdge, WorkflowGraph } from "../graph/model.ts";
import { edgesToPrint } from "../layout/asides.ts";
import { KIND_COLOURS } from "./markup.ts";

/** Mermaid reads markup, markdown and its own syntax even inside quotes, so all but plain characters are entities. */
function quoted(text: string): string {
  const plain = text.replaceAll(/[\p{Cc}\p{Cs}\s]+/gu, " ").trim() || " ";
  return `"${plain.replaceAll(/[^\p{L}\p{M}\p{N} .,?!'/=-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

function arrowOf({ kind, on, inferred }: GraphEdge): string {
  if (kind === "data") return "-.->";
  if (on === "failure" || on === "always") return `-. ${on} .->`;
  return inferred ? "-. inferred .->" : "-->";
}

/** A flowchart with a subgraph for each lane. Its ids are made up, as a cell's could be one of Mermaid's words. */
export function renderWorkflowMermaid(graph: WorkflowGraph): string {
  const { lanes, nodes, repeats } = graph;
  const names = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const byLane = Map.groupBy(nodes, ({ lane }) => lane);
  const lines = lanes.flatMap(({ id, title }, index) => [
    `subgraph lane${index}[${quoted(title)}]`,
    ...(byLane.get(id) ?? []).map((node) => {
      const text = quoted(node.status ? `${node.title} - ${node.status}` : node.title);
      return `  ${names.get(node.id)}${node.opens ? `([${text}])` : `[${text}]`}:::${node.kind}Cell`;
    }),
    "end",
  ]);
  return [
    "flowchart TD",
    ...lines,
    ...edgesToPrint(graph).map((edge) => `${names.get(edge.from)} ${arrowOf(edge)} ${names.get(edge.to)}`),
    ...repeats.map(({ from, to }) => `${names.get(from)} -. again .-> ${names.get(to)}`),
    ...[...new Set(nodes.map(({ kind }) => kind))].map((kind) => `classDef ${kind}Cell stroke:${KIND_COLOURS[kind]}`),
  ].join("\n  ");
}
