import { $createTextNode, $findMatchingParent, $isElementNode, type LexicalNode, type RangeSelection } from "lexical";
import type { Definitions } from "../markdown/parse.ts";
import { $createLink, $isVerbatim, $leafOf, LinkNode } from "./nodes.ts";

export const $linkAround = (node: LexicalNode): LinkNode | null =>
  $findMatchingParent(node, (each): each is LinkNode => each instanceof LinkNode);

export function $addressOf({ head }: LinkNode, definitions: Definitions): string {
  return head.type === "link" ? head.url : (definitions.get(head.identifier)?.url ?? "");
}

/** Links the selection, or changes the link that it touches. An empty `url` removes that link. */
export function $setLink(selection: RangeSelection, url: string): void {
  const existing = new Set(selection.getNodes().flatMap((node) => $linkAround(node) ?? []));
  for (const link of existing) {
    if (url) link.setHead({ type: "link", url, title: link.head.type === "link" ? link.head.title : undefined });
    else for (const child of link.getChildren()) link.insertBefore(child);
    if (link.isEmpty()) link.remove();
  }
  if (existing.size > 0 || !url) return;
  if (selection.isCollapsed())
    return selection.insertNodes([$createLink({ type: "link", url }).append($createTextNode(url))]);

  let link: LinkNode | undefined;
  for (const node of selection.extract()) {
    if ($isElementNode(node) || !node.isInline() || $isVerbatim($leafOf(node))) continue;
    if (!link?.is(node.getPreviousSibling())) node.insertBefore((link = $createLink({ type: "link", url })));
    link.append(node);
  }
  link?.selectNext(0, 0);
}
