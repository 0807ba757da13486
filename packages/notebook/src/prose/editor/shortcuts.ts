import {
  $createParagraphNode,
  $isTextNode,
  COMMAND_PRIORITY_CRITICAL,
  BEFORE_INPUT_COMMAND,
  mergeRegister,
  type LexicalEditor,
  type ElementNode,
  type LexicalNode,
  type TextNode,
} from "lexical";
import type { RootContent } from "mdast";
import { endOf, parseNodes, startOf } from "../markdown/parse.ts";
import { isAutolink } from "../writing/canonical.ts";
import { $become, $makeItem, $toggleTask, $wrap } from "./blocks.ts";
import { $importBlock, $importInline, type Surroundings } from "./convert.ts";
import { $caret, $isVerbatim, $kindOf, type Caret, type Head, LinkNode } from "./nodes.ts";
import { $createTable } from "./tables.ts";

type Depth = Extract<Head, { type: "heading" }>["depth"];

/** What is typed at the start of a paragraph, and what it makes of it. */
const LINE_STARTS: [RegExp, (leaf: ElementNode, typed: string) => unknown][] = [
  [/^#{1,6} $/, (leaf, typed) => $become(leaf, { type: "heading", depth: (typed.length - 1) as Depth })],
  [/^> $/, (leaf) => $wrap(leaf, { type: "blockquote" })],
  [/^[-*+] $/, (leaf) => $makeItem(leaf, "bullets")],
  [/^\d{1,9}[.)] $/, (leaf, typed) => $makeItem(leaf, "numbers", Number.parseInt(typed))],
  [/^\[ ?\] $/, (leaf) => $makeItem(leaf, "tasks")],
  [/^\[x\] $/i, (leaf) => $toggleTask($makeItem(leaf, "tasks"))],
];

/** Acts on markdown that the character just typed has completed. */
function $afterTyping({ selection, leaf }: Caret, around: Surroundings): void {
  const node = selection.anchor.getNode();
  if (!selection.isCollapsed() || !$isTextNode(node) || node.hasFormat("code") || $isVerbatim(leaf)) return;
  const typed = node.getTextContent().slice(0, selection.anchor.offset);
  const start =
    $kindOf(leaf) === "paragraph" && node.is(leaf.getFirstChild()) && LINE_STARTS.find(([it]) => it.test(typed));
  if (start) {
    node.spliceText(0, typed.length, "", true);
    start[1](leaf, typed);
  } else if (/[*_~`)>]$/.test(typed)) $completeInline(node, typed, around);
}

function $completeInline(node: TextNode, typed: string, around: Surroundings): void {
  // The letter in front keeps the text from reading as a list or a heading.
  const [paragraph] = parseNodes(`a ${typed}`, around.definitions);
  const made = paragraph?.type === "paragraph" ? paragraph.children.at(-1) : undefined;
  if (!made || made.type === "text" || isAutolink(made) || endOf(made) !== typed.length + 2) return;
  const from = startOf(made) - 2;
  const [before, own] = [typed.slice(0, from), typed.slice(from)];
  const unfinished = before.endsWith(own.charAt(0)) || (made.type !== "inlineCode" && /`|\]\([^)]*$/.test(before));
  const unmeant = (made.type === "html" && !own.startsWith("<!--")) || (made.type === "delete" && own[1] !== "~");
  if (unfinished || unmeant || (made.type === "link" && node.getParent() instanceof LinkNode)) return;

  const format = node.getFormat();
  const target = node.splitText(from, typed.length)[from === 0 ? 0 : 1];
  const nodes = $importInline([made], around);
  if (!target || nodes.length === 0) return;
  for (const each of nodes) if ($isTextNode(each)) each.setFormat(each.getFormat() | format);
  const last = nodes.reduce((previous: LexicalNode, each) => previous.insertAfter(each), target);
  target.remove();
  const selection = $isTextNode(last) ? last.selectEnd() : last.selectNext(0, 0);
  selection.setFormat(format);
}

/** Acts on a whole line of markdown, when Enter ends it. */
export function $completeLine(leaf: ElementNode, around: Surroundings): boolean {
  if ($kindOf(leaf) !== "paragraph" || leaf.getChildrenSize() !== 1 || !$isTextNode(leaf.getFirstChild())) return false;
  const line = leaf.getTextContent().trim();
  if (/^\|.+\|$/.test(line)) {
    const titles = line.slice(1, -1).split("|");
    leaf
      .replace($createTable(titles.map((title) => title.trim())))
      .getLastChild()
      ?.selectStart();
    return true;
  }
  const [block]: (RootContent | undefined)[] = parseNodes(line, around.definitions);
  if (block?.type !== "code" && block?.type !== "thematicBreak") return false;
  const made = leaf.replace($importBlock(block, around));
  (block.type === "code" ? made : made.insertAfter($createParagraphNode())).selectStart();
  return true;
}

/** Only typing completes a shortcut: not a deletion, a paste or a move of the caret. */
export function registerShortcuts(editor: LexicalEditor, surroundings: () => Surroundings): () => void {
  let typed = false;
  const noteTyping = ({ inputType, data }: InputEvent) => {
    typed = inputType === "insertText" && data !== null && /[ *_~`)>]$/.test(data);
    return false;
  };
  return mergeRegister(
    editor.registerCommand(BEFORE_INPUT_COMMAND, noteTyping, COMMAND_PRIORITY_CRITICAL),
    editor.registerUpdateListener(({ dirtyLeaves }) => {
      if (!typed || dirtyLeaves.size === 0 || editor.isComposing()) return;
      typed = false;
      editor.update(() => {
        const caret = $caret();
        if (caret) $afterTyping(caret, surroundings());
      });
    }),
  );
}
