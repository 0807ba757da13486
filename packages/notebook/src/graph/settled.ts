import type { Pipeline } from "@lanebook/document";
import { useState } from "react";
import { useDocumentState } from "../document/context.ts";

const HALF_TYPED = new Set(["unclosed-cell", "unclosed-code", "unclosed-frontmatter", "equal-fences"]);

export const UNSETTLED = "A fence in the document is not closed yet.";

/** Half of a fence has been typed, so the cells below it are not what the person means. */
export function isHalfTyped({ diagnostics }: Pipeline): boolean {
  return diagnostics.some(({ code }) => HALF_TYPED.has(code));
}

/** The last state of the document in which its cells could be told apart. */
export function useSettledPipeline(): Pipeline {
  const pipeline = useDocumentState((state) => state.pipeline);
  const [settled, setSettled] = useState(pipeline);
  if (pipeline !== settled && (!isHalfTyped(pipeline) || isHalfTyped(settled))) setSettled(pipeline);
  return settled;
}
