import type { ReactNode } from "react";
import { useDocumentState } from "../document/context.ts";
import { Markdown } from "../prose/index.ts";

export function BlockList(): ReactNode {
  const blocks = useDocumentState((state) => state.blocks);
  return blocks.map((node) =>
    node.type === "prose" ? <Markdown key={node.key} source={node.text} /> : <pre key={node.key}>{node.text}</pre>,
  );
}
