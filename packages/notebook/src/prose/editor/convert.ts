import {
  $createLineBreakNode,
  $createParagraphNode,
  $createTextNode,
  $isElementNode,
  $isLineBreakNode,
  $isTextNode,
  type LexicalNode,
  type TextFormatType,
  type TextNode,
} from "lexical";
import type { AlignType, PhrasingContent, RootContent } from "mdast";
import { imageSource } from "../markdown/addresses.ts";
import { type Definitions, parseChunks } from "../markdown/parse.ts";
import { isAutolink } from "../writing/canonical.ts";
import { wholeSpelling } from "../writing/spelling.ts";
import { $createBlock, $createLink, $createWhole, BlockNode, LinkNode, WholeNode } from "./nodes.ts";

export interface Surroundings {
  /** The document's path. */
  base: string;
  definitions: Definitions;
}

const FORMATS = { strong: "bold", emphasis: "italic", delete: "strikethrough" } as const;

function draw(node: RootContent, { base, definitions }: Surroundings): HTMLElement {
  const create = (tag: string, properties = {}) => Object.assign(document.createElement(tag), properties);
  if (node.type === "thematicBreak") return create("hr");
  if (node.type !== "image" && node.type !== "imageReference") {
    return create("span", { className: "markdown-source", textContent: wholeSpelling(node) });
  }
  const src = imageSource(node.type === "image" ? node.url : (definitions.get(node.identifier)?.url ?? ""), base);
  if (src) return create("img", { src, alt: node.alt ?? "" });
  return create("span", { className: "markdown-remote-image", textContent: node.alt || "Image" });
}

export const $importWhole = (node: RootContent, around: Surroundings): WholeNode =>
  $createWhole(node, () => draw(node, around));

export function $lines(text: string): LexicalNode[] {
  return text
    .split(/\r\n?|\n/)
    .flatMap((line, index) => [
      ...(index > 0 ? [$createLineBreakNode()] : []),
      ...(line ? [$createTextNode(line)] : []),
    ]);
}

export function $importInline(
  nodes: readonly PhrasingContent[],
  around: Surroundings,
  formats: TextFormatType[] = [],
): LexicalNode[] {
  return nodes.flatMap((node) => {
    switch (node.type) {
      case "text":
      case "inlineCode": {
        const text = $createTextNode(node.value.replace(/\r\n?|\n/g, " "));
        for (const format of new Set(formats)) text.toggleFormat(format);
        return node.type === "text" ? text : text.toggleFormat("code");
      }
      case "strong":
      case "emphasis":
      case "delete":
        return $importInline(node.children, around, [...formats, FORMATS[node.type]]);
      case "link":
      case "linkReference": {
        const { children, ...head } = node;
        return children.length > 0 ? $createLink(head).append(...$importInline(children, around, formats)) : [];
      }
      case "break":
        return $createLineBreakNode();
      default: {
        // Lexical formats only text, so the styles around anything else travel with it.
        const styled = formats.map((format) => Object.entries(FORMATS).find(([, name]) => name === format)?.[0]);
        return $createWhole({ ...node, data: { ...node.data, styled } } as RootContent, () => draw(node, around));
      }
    }
  });
}

export function $importBlock(node: RootContent, around: Surroundings, align?: AlignType[] | null): LexicalNode {
  const $holding = (children: RootContent[]) =>
    children.length > 0 ? children.map((child) => $importBlock(child, around)) : [$createParagraphNode()];
  switch (node.type) {
    case "paragraph":
      return $createParagraphNode().append(...$importInline(node.children, around));
    case "heading":
      return $createBlock({ type: node.type, depth: node.depth }, ...$importInline(node.children, around));
    case "blockquote":
      return $createBlock({ type: node.type }, ...$holding(node.children));
    case "list":
      return $createBlock(
        { type: node.type, ordered: Boolean(node.ordered), start: node.start },
        ...$holding(node.children),
      );
    case "listItem":
      return $createBlock({ type: node.type, checked: node.checked }, ...$holding(node.children));
    case "table":
      return $createBlock({ type: node.type }, ...node.children.map((row) => $importBlock(row, around, node.align)));
    case "tableRow":
      return $createBlock({ type: node.type }).append(
        ...node.children.map((cell, column) =>
          $createBlock({ type: cell.type, align: align?.[column] }, ...$importInline(cell.children, around)),
        ),
      );
    case "code":
      return $createBlock({ type: node.type, lang: node.lang, meta: node.meta }).splice(0, 0, $lines(node.value));
    case "thematicBreak":
      return $importWhole(node, around);
    default:
      return $createBlock({ type: "source", original: node }).splice(0, 0, $lines(wholeSpelling(node)));
  }
}

export interface ExportOptions {
  definitions: Definitions;
  /** Edited source blocks become plain text, for when what they say would swallow their neighbours. */
  sourceAsText?: boolean;
  /** For a part of the tree: whether a node is in it, and how much of a text is. */
  part?: { has(node: LexicalNode): boolean; textOf(node: TextNode): string };
}

function styledWith(node: RootContent, styles: readonly string[]): RootContent {
  return styles.reduce((inner, type) => ({ type, children: [inner] }) as RootContent, node);
}

/** The mdast for a node. It need not be canonical. */
export function $export(node: LexicalNode, options: ExportOptions): RootContent[] {
  if (options.part && !options.part.has(node)) return [];
  if ($isLineBreakNode(node)) return [{ type: "break" }];
  if (node instanceof WholeNode)
    return [styledWith(node.node, (node.node.data as { styled?: string[] })?.styled ?? [])];
  if ($isTextNode(node)) {
    const value = options.part?.textOf(node) ?? node.getTextContent();
    const styles = Object.entries(FORMATS).flatMap(([type, format]) => (node.hasFormat(format) ? [type] : []));
    return [styledWith({ type: node.hasFormat("code") ? "inlineCode" : "text", value }, styles)];
  }
  if (!$isElementNode(node)) return [];

  const children = node.getChildren().flatMap((child) => $export(child, options));
  if (node instanceof LinkNode) return isAutolink(node.head) ? children : [{ ...node.head, children } as RootContent];
  if (!(node instanceof BlockNode)) return [{ type: "paragraph", children } as RootContent];
  const { head } = node;
  if (head.type === "code") return [{ ...head, value: verbatim(children) }];
  if (head.type === "source") {
    const value = verbatim(children);
    if (value === wholeSpelling(head.original)) return [head.original];
    if (options.sourceAsText) return [{ type: "paragraph", children } as RootContent];
    return parseChunks(value, options.definitions).flatMap((chunk) => chunk.nodes);
  }
  const header = children[0] as { children: { align?: AlignType }[] } | undefined;
  const align = head.type === "table" ? header?.children.map((cell) => cell.align ?? null) : undefined;
  return [{ align, ...head, children } as RootContent];
}

function verbatim(nodes: readonly RootContent[]): string {
  const textOf = (node: RootContent) =>
    "children" in node
      ? verbatim(node.children)
      : node.type === "text" || node.type === "inlineCode"
        ? node.value
        : wholeSpelling(node);
  return nodes.map((node) => (node.type === "break" ? "\n" : textOf(node))).join("");
}
