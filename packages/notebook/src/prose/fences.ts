import { LANGUAGES } from "@lanebook/document";
import type { Code, RootContent } from "mdast";
import { NO_DEFINITIONS, parseChunks, startOf } from "./markdown/parse.ts";

function codeIn(node: RootContent): Code[] {
  if (node.type === "code") return [node];
  const holdsBlocks = node.type === "list" || node.type === "listItem" || node.type === "blockquote";
  return holdsBlocks ? node.children.flatMap(codeIn) : [];
}

/** Where a drawn code block starts in `text`, if it is a fence on a line of its own that a shell cell could run. */
export function runnableFenceAt(element: Element, text: string): number | undefined {
  const drawn = [...(element.closest(".markdown")?.querySelectorAll(".markdown-code") ?? [])];
  const fence = parseChunks(text, NO_DEFINITIONS).flatMap(({ start, nodes }) =>
    nodes.flatMap(codeIn).map((node) => ({ language: node.lang ?? "", offset: start + startOf(node) })),
  )[drawn.indexOf(element)];
  if (!fence || !LANGUAGES.has(fence.language.toLowerCase())) return undefined;
  const opening = text.slice(text.lastIndexOf("\n", fence.offset) + 1, fence.offset + 1);
  return /^ *[`~]$/.test(opening) ? fence.offset : undefined;
}
