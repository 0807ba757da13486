import { $createParagraphNode, $getSelection, $isElementNode, type ElementNode, type LexicalNode } from "lexical";
import { $around, $createBlock, $isLeaf, $kindOf, $leafOf, $parentBlock, BlockNode, type Head } from "./nodes.ts";

// Changes to the shape of the tree, which keys, shortcuts and the formatting bar share.

export type ListKind = "bullets" | "numbers" | "tasks";

/** Takes a node out of its parent, which is split around it. */
export function $lift(node: LexicalNode): void {
  const parent = node.getParent();
  if (!(parent instanceof BlockNode)) return;
  const rest = node.getNextSiblings();
  parent.insertAfter(node);
  if (rest.length > 0) node.insertAfter($createBlock(parent.head, ...rest));
  if (parent.isEmpty()) parent.remove();
}

function $unwrap(node: ElementNode): void {
  for (const child of node.getChildren()) node.insertBefore(child);
  node.remove();
}

export function $wrap(node: LexicalNode, head: Head): BlockNode {
  const wrapper = $createBlock(head);
  node.insertBefore(wrapper);
  return wrapper.append(node);
}

/** A nested item joins the list above; a top one stops being an item. */
export function $outdent(item: BlockNode): void {
  const list = $parentBlock(item);
  const outer = list.getParentOrThrow();
  if ($kindOf(outer) !== "listItem") {
    $lift(item);
    return $unwrap(item);
  }
  const [later, afterList] = [item.getNextSiblings(), list.getNextSiblings()];
  outer.insertAfter(item);
  if (later.length > 0) item.append($createBlock(list.head, ...later));
  item.append(...afterList);
  if (list.isEmpty()) list.remove();
}

export function $indent(item: BlockNode): void {
  const above = item.getPreviousSibling();
  const { head } = $parentBlock(item);
  if (!$isElementNode(above) || head.type !== "list") return;
  const last = above.getLastChild();
  if (last instanceof BlockNode && last.head.type === "list") last.append(item);
  else above.append($createBlock({ ...head, start: 1 }, item));
}

/** The item that a leaf is the first line of. */
export function $itemStartedBy(leaf: ElementNode): BlockNode | undefined {
  const parent = leaf.getParent();
  return parent instanceof BlockNode && parent.head.type === "listItem" && !leaf.getPreviousSibling()
    ? parent
    : undefined;
}

function $listKindOf(item: BlockNode): ListKind {
  const [own, list] = [item.head, $parentBlock(item).head];
  if (own.type === "listItem" && own.checked != null) return "tasks";
  return list.type === "list" && list.ordered ? "numbers" : "bullets";
}

export function $makeItem(leaf: ElementNode, kind: ListKind, start = 1): BlockNode {
  const list: Head = { type: "list", ordered: kind === "numbers", start };
  let item = $itemStartedBy(leaf);
  if (!item) $wrap((item = $wrap(leaf, { type: "listItem" })), list);
  else if (kind !== "tasks") $parentBlock(item).setHead(list);
  const joins = (node: LexicalNode | null): node is BlockNode =>
    node instanceof BlockNode && node.head.type === "list" && node.head.ordered === list.ordered;
  const own = item.getParentOrThrow();
  const [above, below] = [own.getPreviousSibling(), own.getNextSibling()];
  for (const [into, from] of [
    [own, below],
    [above, own],
  ] as const) {
    if (!joins(into) || !joins(from)) continue;
    into.append(...from.getChildren());
    from.remove();
  }
  return item.setHead({ type: "listItem", checked: kind === "tasks" ? false : null });
}

export function $toggleTask(item: BlockNode | null): void {
  if (item?.head.type === "listItem" && item.head.checked != null) {
    item.setHead({ ...item.head, checked: !item.head.checked });
  }
}

/** Turns a leaf into another kind, or with no `head` into a paragraph. */
export function $become(leaf: ElementNode, head?: Head): ElementNode {
  return leaf.replace(head ? $createBlock(head) : $createParagraphNode(), true);
}

function $selectedLines(): ElementNode[] {
  const leaves = new Set(
    $getSelection()
      ?.getNodes()
      .map((node) => $leafOf(node)),
  );
  return [...leaves].filter(
    (leaf): leaf is ElementNode => $kindOf(leaf) === "paragraph" || $kindOf(leaf) === "heading",
  );
}

export function $toggleHeading(depth: 1 | 2 | 3): void {
  const lines = $selectedLines();
  const already = lines.every(
    (line) => line instanceof BlockNode && line.head.type === "heading" && line.head.depth === depth,
  );
  for (const line of lines) $become(line, already ? undefined : { type: "heading", depth });
}

export function $toggleList(kind: ListKind): void {
  const lines = $selectedLines();
  const items = lines.flatMap((line) => $itemStartedBy(line) ?? []);
  if (items.length > 0 && items.every((item) => $listKindOf(item) === kind)) items.forEach($outdent);
  else for (const line of lines) $makeItem(line, kind);
}

export function $toggleQuote(): void {
  const lines = $selectedLines();
  const quote = lines[0] && $around(lines[0], "blockquote");
  if (quote) return $unwrap(quote);
  const [first, ...rest] = new Set(lines.map((line) => line.getTopLevelElementOrThrow()));
  if (first) $wrap(first, { type: "blockquote" }).append(...rest);
}

/** Deleting across blocks can leave a container empty, or holding bare text. */
export function $repair(block: BlockNode): void {
  if ($isLeaf(block as LexicalNode)) return;
  if (block.isEmpty()) return block.remove();
  for (const child of block.getChildren()) {
    if (!child.isInline()) continue;
    const line = $createParagraphNode();
    child.insertBefore(line);
    line.append(child);
  }
  if (block.head.type !== "list") return;
  for (const child of block.getChildren()) if ($kindOf(child) !== "listItem") $wrap(child, { type: "listItem" });
}
