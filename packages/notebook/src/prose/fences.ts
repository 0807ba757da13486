import { LANGUAGES } from "@lanebook/document";
import { NO_DEFINITIONS, parseChunks, startOf } from "./markdown/parse.ts";

/** Where a drawn code block starts in `text`, if it is a fence that a shell cell could run. */
export function runnableFenceAt(element: Element, text: string): number | undefined {
  const siblings =
    element.parentElement?.matches(".markdown") && element.parentElement.querySelectorAll(":scope > .markdown-code");
  if (!siblings) return undefined;
  const fences = parseChunks(text, NO_DEFINITIONS).flatMap(({ start, nodes }) =>
    nodes.flatMap((node) =>
      node.type === "code" ? [{ language: node.lang ?? "", offset: start + startOf(node) }] : [],
    ),
  );
  const fence = fences[[...siblings].indexOf(element)];
  const runs = fence && /[`~]/.test(text.charAt(fence.offset)) && LANGUAGES.has(fence.language.toLowerCase());
  return runs ? fence.offset : undefined;
}
