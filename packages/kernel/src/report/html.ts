import { formatCount } from "@lanebook/engine";
import { renderWorkflowSVG, type View, type WorkflowGraph } from "@lanebook/lanes";
import type { Part, Phrase } from "./parts.ts";

const MOST_NODES: Record<View, number> = { timeline: 5000, flow: 300 };

/** The file has no script and names nothing outside itself. This holds a browser to that as well. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#e3e5ea, #2c303a); --muted: light-dark(#646c7b, #949cab) }
body { max-width: 1000px; margin: 0 auto; padding: 32px 24px 64px; background: light-dark(#fff, #15171c);
  color: light-dark(#1c2028, #e7e9ee); font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: break-word }
h1 { margin: 0 0 8px; font-size: 26px; letter-spacing: -0.02em }
h2 { margin: 36px 0 10px; padding-bottom: 6px; border-bottom: 1px solid var(--line); font-size: 18px }
h3 { margin: 22px 0 2px; font-size: 14.5px }
p { margin: 2px 0 6px; color: var(--muted) }
a { color: light-dark(#2560e0, #7aa5ff); text-decoration: none }
table { min-width: 40%; margin: 12px 0; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 5px 20px 5px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
td:first-child, td:last-child { min-width: 6em; overflow-wrap: anywhere }
td:not(:first-child, :last-child) { white-space: nowrap }
th, summary { color: var(--muted); font-size: 12.5px; font-weight: 500 }
summary { padding: 3px 0; cursor: pointer }
pre, figure { margin: 2px 0 8px; overflow: auto; border: 1px solid var(--line); border-radius: 8px }
pre { max-height: 520px; padding: 10px 12px; background: light-dark(#f7f8fa, #1a1d23);
  font: 12.5px/1.55 ui-monospace, Menlo, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
figure { background: #fff }
svg { display: block; margin: auto }
.timeline svg { width: 100%; height: auto }
b { color: var(--muted); font-weight: 600 }
.succeeded { color: light-dark(#147d45, #55cb91) }
.failed, .over-budget { color: light-dark(#c62a2f, #ff8589) }
.cancelled, .interrupted { color: light-dark(#8f6200, #e8bd55) }
.waiting { color: light-dark(#6a3fd0, #b79dff) }
.running { color: light-dark(#2560e0, #7aa5ff) }
@media print { pre { max-height: none } }
`;

const escape = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function phraseHtml(phrase: Phrase): string {
  if (typeof phrase === "string") return escape(phrase);
  if ("status" in phrase) return `<b class="${escape(phrase.status)}">${escape(phrase.status)}</b>`;
  return `<a href="#${escape(phrase.to)}">${escape(phrase.text)}</a>`;
}

const folding = (label: string, content: string, folded?: boolean): string =>
  `<details${folded ? "" : " open"}><summary>${escape(label)}</summary>${content}</details>`;

function drawing(graph: WorkflowGraph, view: View, label: string): string {
  if (graph.nodes.length > MOST_NODES[view]) {
    return `<p>${label}: left out, as it has ${formatCount(graph.nodes.length, "step")}.</p>`;
  }
  // The ids are keys, which hold their items' text unmasked.
  const svg = renderWorkflowSVG(graph, view).replace(/ data-[\w-]+="[^"]*"/g, "");
  return folding(label, `<figure class="${view}">${svg}</figure>`, view === "flow");
}

function partHtml(part: Part): string {
  switch (part.type) {
    case "heading":
      return `<h${part.depth}${part.anchor ? ` id="${escape(part.anchor)}"` : ""}>${escape(part.text)}</h${part.depth}>`;
    case "line":
      return `<p>${part.phrases.map(phraseHtml).join(" · ")}</p>`;
    case "table": {
      const row = (tag: string, cells: Phrase[]): string =>
        `<tr>${cells.map((cell) => `<${tag}>${phraseHtml(cell)}</${tag}>`).join("")}</tr>`;
      return ["<table>", row("th", part.header), ...part.rows.map((cells) => row("td", cells)), "</table>"].join("\n");
    }
    case "text":
      // A browser drops the first newline in a `pre`, so it is given one to drop.
      return folding(part.label, `<pre>\n${escape(part.text)}</pre>`, part.folded);
    case "swimlanes":
      return `${drawing(part.graph, "timeline", "Timeline")}\n${drawing(part.graph, "flow", "Flow")}`;
  }
}

export function reportHtml(parts: Part[]): string {
  const title = parts.find((part) => part.type === "heading")?.text ?? "";
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escape(title)}</title>
<style>${STYLE}</style>
${parts.map(partHtml).join("\n")}
</html>
`;
}
