import type { Code, InlineCode, Nodes, RootContent, Table } from "mdast";
import type { Mark } from "./canonical.ts";

// How things are written when the file has no spelling of its own for them yet.

function destination({ url, title }: { url: string; title?: string | null }): string {
  const escaped = url.replace(/[\\<>|]|&(?=#?\w+;)/g, "\\$&");
  const plain = /^(?:[^\s()]|\([^\s()]*\))+$/.test(url);
  return (plain ? escaped : `<${escaped}>`) + (title ? ` "${title.replace(/["\\]/g, "\\$&")}"` : "");
}

const label = (text: string | null | undefined) => (text ?? "").replace(/[\\[\]*_`<]/g, "\\$&");

function longestRun(text: string, runs: RegExp): number {
  return (text.match(runs) ?? []).reduce((longest, run) => Math.max(longest, run.trim().length), 0);
}

export function markSpelling(mark: Mark | InlineCode): [open: string, close: string] {
  switch (mark.type) {
    case "emphasis":
      return ["*", "*"];
    case "strong":
      return ["**", "**"];
    case "delete":
      return ["~~", "~~"];
    case "link":
      return ["[", `](${destination(mark)})`];
    case "linkReference":
      return ["[", `][${mark.label ?? mark.identifier}]`];
    case "inlineCode": {
      const ticks = "`".repeat(longestRun(mark.value, /`+/g) + 1);
      const pad = /^`|`$|^ .*[^ ].* $/.test(mark.value) ? " " : "";
      return [ticks + pad, pad + ticks];
    }
  }
}

export const infoOf = (code: Code): string => [code.lang, code.meta].filter(Boolean).join(" ");

export function fenceFor(code: Code): string {
  const tildes = infoOf(code).includes("`");
  return (tildes ? "~" : "`").repeat(Math.max(3, longestRun(code.value, tildes ? /^ *~+/gm : /^ *`+/gm) + 1));
}

export function delimiterRow(table: Table): string {
  const rules = { left: ":--", right: "--:", center: ":-:", none: "---" };
  return `| ${table.children[0]?.children.map((_, column) => rules[table.align?.[column] ?? "none"]).join(" | ")} |`;
}

export function separator(parent: Nodes["type"], before: RootContent, after: RootContent): string {
  if (parent === "list" || parent === "table") return "\n";
  const interrupts = after.type === "list" && (after.start ?? 1) === 1 && after.children[0]?.children.length !== 0;
  return parent === "listItem" && before.type === "paragraph" && interrupts ? "\n" : "\n\n";
}

/** Something that is edited as a whole or not at all. */
export function wholeSpelling(node: Nodes): string {
  switch (node.type) {
    case "thematicBreak":
      // Dashes would open frontmatter at the top of a file, and make a heading of a line of text above.
      return "***";
    case "break":
      return "\\\n";
    case "image":
      return `![${label(node.alt)}](${destination(node)})`;
    case "imageReference":
      return `![${label(node.alt)}][${node.label ?? node.identifier}]`;
    case "footnoteReference":
      return `[^${node.label ?? node.identifier}]`;
    case "html":
      return node.value.replaceAll("\r\n", "\n");
    default:
      return node.data && "typed" in node.data ? String(node.data.typed).replaceAll("\r\n", "\n") : "";
  }
}
