import { formatCount } from "@lanebook/engine";
import { renderWorkflowMermaid } from "@lanebook/lanes";
import type { PhrasingContent, RootContent, TableRow } from "mdast";
import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import type { Part, Phrase } from "./parts.ts";

/** Mermaid refuses a chart of more than 500 edges. */
const MOST_NODES = 200;

const words = (text: string): PhrasingContent => ({ type: "text", value: text.replace(/\s+/g, " ") });
const paragraph = (...children: PhrasingContent[]): RootContent => ({ type: "paragraph", children });

function phrasing(phrase: Phrase): PhrasingContent {
  if (typeof phrase === "string") return words(phrase);
  return "status" in phrase ? { type: "strong", children: [words(phrase.status)] } : words(phrase.text);
}

function row(cells: Phrase[]): TableRow {
  return { type: "tableRow", children: cells.map((cell) => ({ type: "tableCell", children: [phrasing(cell)] })) };
}

function nodesOf(part: Part): RootContent[] {
  switch (part.type) {
    case "heading":
      return [{ type: "heading", depth: part.depth, children: [words(part.text)] }];
    case "line":
      return [paragraph(...part.phrases.flatMap((phrase) => [words(" · "), phrasing(phrase)]).slice(1))];
    case "table":
      return [{ type: "table", children: [part.header, ...part.rows].map(row) }];
    case "text":
      return [paragraph(words(`${part.label}:`)), { type: "code", lang: "text", value: part.text }];
    case "swimlanes": {
      const { length } = part.graph.nodes;
      if (length > MOST_NODES) return [paragraph(words(`Left out, as they have ${formatCount(length, "step")}.`))];
      return [{ type: "code", lang: "mermaid", value: renderWorkflowMermaid(part.graph) }];
    }
  }
}

export function reportMarkdown(parts: Part[]): string {
  return toMarkdown(
    { type: "root", children: parts.flatMap(nodesOf) },
    {
      extensions: [gfmToMarkdown({ tablePipeAlign: false })],
      // Colons at the start of a line would open a cell, were the report read as a pipeline.
      unsafe: [{ atBreak: true, character: ":" }],
    },
  );
}
