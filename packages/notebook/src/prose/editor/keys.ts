import {
  $createParagraphNode,
  $getRoot,
  $isElementNode,
  $isLineBreakNode,
  COMMAND_PRIORITY_HIGH,
  CONTROLLED_TEXT_INSERTION_COMMAND,
  DELETE_CHARACTER_COMMAND,
  DELETE_LINE_COMMAND,
  DELETE_WORD_COMMAND,
  FORMAT_TEXT_COMMAND,
  INSERT_LINE_BREAK_COMMAND,
  INSERT_PARAGRAPH_COMMAND,
  KEY_DOWN_COMMAND,
  KEY_TAB_COMMAND,
  type LexicalCommand,
  type ElementNode,
  type LexicalEditor,
  type LexicalNode,
  mergeRegister,
} from "lexical";
import { $become, $indent, $itemStartedBy, $lift, $outdent } from "./blocks.ts";
import type { Surroundings } from "./convert.ts";
import { $around, $caret, $createBlock, $isVerbatim, $kindOf, BlockNode, type Caret } from "./nodes.ts";
import { $completeLine } from "./shortcuts.ts";
import { $backspaceInCell, $clearAcrossCells, $enterInCell, $stepCell } from "./tables.ts";

/** What the keys ask of the notebook around the editor. */
export interface Host {
  surroundings(): Surroundings;
  leave(direction: -1 | 1): void;
  /** Ends the editing, with the block selected or, to `advance`, the next cell. */
  finish(advance: boolean): void;
  /** False if the slash is to be typed instead. */
  offerCells(line: ElementNode): boolean;
}

const MARKDOWN_FORMATS = new Set(["bold", "italic", "strikethrough", "code"]);

/** A closing fence, or a second empty line at the end, leaves the block. */
function $enterInCode({ selection, leaf, atEnd }: Caret): void {
  const ending = atEnd && /(?:^|\n)```$|\n\n$/.exec(leaf.getTextContent());
  if (!ending) return selection.insertLineBreak();
  const tail = leaf.getChildren().slice(ending[0] === "```" ? -1 : -2);
  leaf.insertAfter($createParagraphNode()).selectStart();
  for (const node of tail) node.remove();
}

function $enter(caret: Caret, host: Host): void {
  const { selection, leaf, atStart, atEnd } = caret;
  const parent = leaf.getParentOrThrow();
  const item = $itemStartedBy(leaf);
  if ($isVerbatim(leaf)) return $enterInCode(caret);
  if ($kindOf(leaf) === "tableCell") return $enterInCell(leaf);
  if (atEnd && $completeLine(leaf, host.surroundings())) return;
  if (leaf.isEmpty() && item) return $outdent(item);
  if (leaf.isEmpty() && $kindOf(parent) === "blockquote") return $lift(leaf);
  if (atStart && !atEnd && $kindOf(leaf) === "heading") return void leaf.insertBefore($createParagraphNode());

  const line = leaf.isEmpty() && $kindOf(parent) === "listItem" ? leaf : selection.insertParagraph();
  if (line && parent instanceof BlockNode && parent.head.type === "listItem") {
    const checked = parent.head.checked == null ? null : false;
    parent.insertAfter($createBlock({ type: "listItem", checked }, line, ...line.getNextSiblings()));
    line.selectStart();
  }
  if (line?.isEmpty()) line.setTextFormat(0).select().setFormat(0);
}

/** Backspace at the start of a leaf, or Delete at its end. False leaves it to Lexical, which joins two leaves. */
function $deleteAtEdge({ leaf }: Caret, backward: boolean, host: Host): boolean {
  const kind = $kindOf(leaf);
  const item = $itemStartedBy(leaf);
  const neighbour = backward ? leaf.getPreviousSibling() : leaf.getNextSibling();
  if (!backward) {
    if (kind === "tableCell" || $isVerbatim(leaf)) return true;
  } else {
    if (kind === "tableCell") $backspaceInCell(leaf);
    else if (kind === "heading" || ($isVerbatim(leaf) && leaf.isEmpty())) $become(leaf).selectStart();
    else if (item) $outdent(item);
    else if (!neighbour && $kindOf(leaf.getParent()) === "blockquote") $lift(leaf);
    else if (!neighbour && leaf.isEmpty() && $getRoot().getChildrenSize() === 1) host.leave(-1);
    else if (!$isVerbatim(leaf)) return $stepInto(neighbour, leaf, backward);
    return true;
  }
  return $stepInto(neighbour, leaf, backward);
}

/** Prose never joins a table or a fence: the caret goes into it instead. */
function $stepInto(neighbour: LexicalNode | null, leaf: ElementNode, backward: boolean) {
  if (!neighbour || ($kindOf(neighbour) !== "table" && !$isVerbatim(neighbour))) return false;
  neighbour[backward ? "selectEnd" : "selectStart"]();
  if (leaf.isEmpty()) leaf.remove();
  return true;
}

function isOnEdgeLine(root: HTMLElement, leaf: HTMLElement, direction: -1 | 1): boolean {
  const line = leaf.closest("tr") ?? leaf;
  for (let each: Element | null = line; each && each !== root; each = each.parentElement) {
    if (direction < 0 ? each.previousElementSibling : each.nextElementSibling) return false;
  }
  const caret = getSelection()?.getRangeAt(0).getClientRects()[0];
  if (!caret) return false;
  const content = document.createRange();
  content.selectNodeContents(leaf);
  const { top, bottom } = content.getBoundingClientRect();
  return (direction < 0 ? caret.top - top : bottom - caret.bottom) < caret.height / 2;
}

const ARROWS: Record<string, -1 | 1> = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

function $arrow(editor: LexicalEditor, key: string, direction: -1 | 1, caret: Caret, host: Host): boolean {
  const { selection, leaf } = caret;
  const atEdge = direction < 0 ? caret.atStart : caret.atEnd;
  // At the end of a line there is no other way out of code or bold.
  if (key === "ArrowRight" && atEdge && selection.format !== 0) return (selection.setFormat(0), true);

  const vertical = key === "ArrowUp" || key === "ArrowDown";
  const [root, element] = [editor.getRootElement(), editor.getElementByKey(leaf.getKey())];
  const outermost = direction < 0 ? $getRoot().getFirstDescendant() : $getRoot().getLastDescendant();
  const atVeryEdge = atEdge && outermost !== null && (leaf.is(outermost) || leaf.isParentOf(outermost));
  if (!atVeryEdge && !(vertical && root && element && isOnEdgeLine(root, element, direction))) {
    return vertical && $kindOf(leaf) === "tableCell" && $stepRow(caret, direction);
  }
  // There would be no way to write below a fence or a table that comes last.
  if (direction > 0 && ($isVerbatim(leaf) || $kindOf(leaf) === "tableCell")) {
    $getRoot().append($createParagraphNode()).selectEnd();
  } else host.leave(direction);
  return true;
}

/** The browser would go to the next cell of the same row. */
function $stepRow({ leaf }: Caret, direction: -1 | 1): boolean {
  const side = direction < 0 ? "getPreviousSibling" : "getNextSibling";
  const row = leaf.getParentOrThrow()[side]();
  const target = $isElementNode(row)
    ? (row.getChildAtIndex(leaf.getIndexWithinParent()) ?? row)
    : $around(leaf, "table")?.[side]();
  return Boolean(target?.[row || direction < 0 ? "selectEnd" : "selectStart"]());
}

export function registerKeys(editor: LexicalEditor, host: Host): () => void {
  const on = <Payload>(command: LexicalCommand<Payload>, handle: (caret: Caret, payload: Payload) => boolean) =>
    editor.registerCommand(
      command,
      (payload) => {
        const caret = $caret();
        return caret !== undefined && handle(caret, payload);
      },
      COMMAND_PRIORITY_HIGH,
    );

  const $delete = (caret: Caret, backward: boolean) =>
    (backward ? caret.atStart : caret.atEnd)
      ? $deleteAtEdge(caret, backward, host)
      : $clearAcrossCells(caret.selection);

  return mergeRegister(
    on(INSERT_PARAGRAPH_COMMAND, (caret) => {
      if (!$clearAcrossCells(caret.selection)) $enter(caret, host);
      return true;
    }),
    ...[DELETE_CHARACTER_COMMAND, DELETE_WORD_COMMAND, DELETE_LINE_COMMAND].map((command) => on(command, $delete)),
    on(CONTROLLED_TEXT_INSERTION_COMMAND, ({ selection }) => ($clearAcrossCells(selection), false)),
    on(FORMAT_TEXT_COMMAND, ({ leaf }, format) => $isVerbatim(leaf) || !MARKDOWN_FORMATS.has(format)),
    on(KEY_TAB_COMMAND, ({ leaf }, event) => {
      const item = $around(leaf, "listItem");
      if ($kindOf(leaf) === "tableCell") $stepCell(leaf, event.shiftKey ? -1 : 1);
      else if (item && !$isVerbatim(leaf)) (event.shiftKey ? $outdent : $indent)(item);
      else return false;
      event.preventDefault();
      return true;
    }),
    on(KEY_DOWN_COMMAND, (caret, event) => {
      const { leaf, selection } = caret;
      const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
      // As in Jupyter, Shift+Enter moves on, so a line break has another key.
      if (key === "Escape" || (key === "Enter" && (ctrlKey || metaKey || altKey || shiftKey))) {
        event.preventDefault();
        if (key === "Enter" && altKey) editor.dispatchCommand(INSERT_LINE_BREAK_COMMAND, false);
        else host.finish(key === "Enter" && shiftKey);
        return true;
      }
      if (ctrlKey || metaKey || altKey) return false;
      const direction = ARROWS[event.key];
      const isBlank = leaf.getChildren().every($isLineBreakNode) && $kindOf(leaf) === "paragraph";
      const handled = direction
        ? !event.shiftKey && selection.isCollapsed() && $arrow(editor, event.key, direction, caret, host)
        : event.key === "/" && isBlank && $getRoot().is(leaf.getParent()) && host.offerCells(leaf);
      if (!handled) return false;
      event.preventDefault();
      return true;
    }),
  );
}
