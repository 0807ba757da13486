// Markdown has no way to write a space at the end of a line, or an empty paragraph. Until the next word is typed they
// are in the editor alone, and must be put back when it is loaded again.
import { $createParagraphNode, $isParagraphNode, $isRootNode } from "lexical";
import { $caret, $isVerbatim } from "./nodes.ts";

/** The unwritten end of `visible`, which is the editor's visible text up to the caret. */
export function $blankBefore(visible: string): string {
  const caret = $caret();
  if (!caret?.atEnd || $isVerbatim(caret.leaf)) return "";
  const isNewLine = $isParagraphNode(caret.leaf) && $isRootNode(caret.leaf.getParent());
  return visible.slice(-100).match(isNewLine ? /[ \u2029]*$/ : / *$/)?.[0] ?? "";
}

export function $typeBlank(blank: string): void {
  const caret = $caret();
  if (!blank.includes("\u2029")) return caret?.selection.insertText(blank);
  const line = $createParagraphNode();
  caret?.leaf.getTopLevelElement()?.insertAfter(line);
  line.select();
}
