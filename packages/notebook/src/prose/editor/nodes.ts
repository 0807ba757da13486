import {
  $create,
  $createParagraphNode,
  $findMatchingParent,
  $getSelection,
  $getState,
  $isParagraphNode,
  $isRangeSelection,
  $setState,
  createState,
  DecoratorNode,
  ElementNode,
  type LexicalNode,
  type RangeSelection,
} from "lexical";
import type { AlignType, Link, LinkReference, RootContent } from "mdast";

// The editor's tree is markdown's own, node for node. Lexical's lists and tables cannot hold what runbooks are full
// of, such as a fence inside a numbered step, and would draw them differently from the static page.

/** An mdast node less its content. `source` is a block that is edited as the text it was typed as. */
export type Head =
  | { type: "heading"; depth: 1 | 2 | 3 | 4 | 5 | 6 }
  | { type: "blockquote" | "table" | "tableRow" }
  | { type: "list"; ordered: boolean; start?: number | null }
  | { type: "listItem"; checked?: boolean | null }
  | { type: "tableCell"; align?: AlignType }
  | { type: "code"; lang?: string | null; meta?: string | null }
  | { type: "source"; original: RootContent };

export type LinkHead = Omit<Link, "children"> | Omit<LinkReference, "children">;

const head = createState("head", { parse: (value) => value as Head });
const link = createState("link", { parse: (value) => value as LinkHead });
const whole = createState("whole", { parse: (value) => value as { node: RootContent; draw: () => HTMLElement } });

const LEAVES = new Set(["paragraph", "heading", "tableCell", "code", "source"]);
const TAGS = {
  blockquote: "blockquote",
  listItem: "li",
  table: "table",
  tableRow: "tr",
  tableCell: "td",
  code: "pre",
  source: "pre",
};

export class BlockNode extends ElementNode {
  override $config() {
    return this.config("block", { extends: ElementNode });
  }

  get head(): Head {
    return $getState(this, head);
  }

  setHead(value: Head): this {
    return $setState(this, head, value);
  }

  override createDOM(): HTMLElement {
    const own = this.head;
    const tag =
      own.type === "heading" ? `h${own.depth}` : own.type === "list" ? (own.ordered ? "ol" : "ul") : TAGS[own.type];
    const element = document.createElement(tag);
    if (own.type === "list" && own.ordered) element.setAttribute("start", String(own.start ?? 1));
    if (own.type === "listItem" && own.checked != null) element.dataset.task = own.checked ? "done" : "open";
    if (own.type === "tableCell") element.style.textAlign = own.align ?? "";
    if (tag === "pre") Object.assign(element, { className: `markdown-${own.type}`, spellcheck: false });
    if (own.type === "code" && own.lang) element.dataset.language = own.lang;
    return element;
  }

  override updateDOM(previous: this): boolean {
    return $getState(previous, head, "direct") !== this.head;
  }

  override canBeEmpty(): boolean {
    return LEAVES.has(this.head.type);
  }

  override canIndent(): boolean {
    return false;
  }

  override insertNewAfter(_selection: RangeSelection, restoreSelection?: boolean): ElementNode {
    const paragraph = $createParagraphNode();
    this.insertAfter(paragraph, restoreSelection);
    return paragraph;
  }
}

export class LinkNode extends ElementNode {
  override $config() {
    return this.config("link", { extends: ElementNode });
  }

  get head(): LinkHead {
    return $getState(this, link);
  }

  setHead(value: LinkHead): this {
    return $setState(this, link, value);
  }

  override createDOM(): HTMLElement {
    return document.createElement("a");
  }

  override updateDOM(): boolean {
    return false;
  }

  override isInline(): boolean {
    return true;
  }

  override canBeEmpty(): boolean {
    return false;
  }

  override canInsertTextBefore(): boolean {
    return false;
  }

  override canInsertTextAfter(): boolean {
    return false;
  }

  override insertNewAfter(_selection: RangeSelection, restoreSelection?: boolean): ElementNode {
    const rest = $createLink(this.head);
    this.insertAfter(rest, restoreSelection);
    return rest;
  }
}

/** An image, a rule or an inline tag: shown, kept byte for byte, and removed as a whole. */
export class WholeNode extends DecoratorNode<null> {
  override $config() {
    return this.config("whole", { extends: DecoratorNode });
  }

  get node(): RootContent {
    return $getState(this, whole).node;
  }

  override createDOM(): HTMLElement {
    return $getState(this, whole).draw();
  }

  override updateDOM(): boolean {
    return false;
  }

  override isInline(): boolean {
    return this.node.type !== "thematicBreak";
  }

  /** The caret steps over it as over a character. */
  override isKeyboardSelectable(): boolean {
    return false;
  }
}

export const $createBlock = (value: Head, ...children: LexicalNode[]): BlockNode =>
  $create(BlockNode)
    .setHead(value)
    .append(...children);
export const $createLink = (value: LinkHead): LinkNode => $create(LinkNode).setHead(value);
export const $createWhole = (node: RootContent, draw: () => HTMLElement): WholeNode =>
  $setState($create(WholeNode), whole, { node, draw });

export function $kindOf(node: LexicalNode | null | undefined): Head["type"] | "paragraph" | undefined {
  return node instanceof BlockNode ? node.head.type : $isParagraphNode(node) ? "paragraph" : undefined;
}

/** A leaf holds text; every other block holds blocks. */
export const $isLeaf = (node: LexicalNode | null): node is ElementNode => LEAVES.has($kindOf(node) ?? "");
export const $isVerbatim = (node: LexicalNode | null): boolean =>
  $kindOf(node) === "code" || $kindOf(node) === "source";
export const $leafOf = (node: LexicalNode): ElementNode | null => $findMatchingParent(node, $isLeaf);

export function $around(node: LexicalNode, kind: Head["type"]): BlockNode | null {
  return $findMatchingParent(node, (each): each is BlockNode => $kindOf(each) === kind);
}

export interface Caret {
  selection: RangeSelection;
  leaf: ElementNode;
  atStart: boolean;
  atEnd: boolean;
}

/** The selection and the leaf that it starts from. `atStart` and `atEnd` are false if anything is selected. */
export function $caret(): Caret | undefined {
  const selection = $getSelection();
  const leaf = $isRangeSelection(selection) && $leafOf(selection.anchor.getNode());
  if (!leaf) return undefined;
  const { offset } = selection.anchor;
  const node = selection.anchor.getNode();
  const outermost = (side: "getPreviousSibling" | "getNextSibling") =>
    selection.isCollapsed() &&
    $findMatchingParent(node, (each) => each.is(leaf) || each[side]() !== null)?.is(leaf) === true;
  const size = node instanceof ElementNode ? node.getChildrenSize() : node.getTextContentSize();
  return {
    selection,
    leaf,
    atStart: offset === 0 && outermost("getPreviousSibling"),
    atEnd: offset === size && outermost("getNextSibling"),
  };
}

// Items are only ever in lists, and cells in rows in tables, so these are known to be blocks.
export const $parentBlock = (node: LexicalNode): BlockNode => node.getParentOrThrow() as BlockNode;
export const $blocksIn = (node: ElementNode): BlockNode[] => node.getChildren() as BlockNode[];
