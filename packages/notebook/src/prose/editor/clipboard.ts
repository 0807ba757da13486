import { lineEnding, trimBlankLines } from "@lanebook/document";
import {
  $createTextNode,
  $getCharacterOffsets,
  $getRoot,
  $getSelection,
  $isRangeSelection,
  COMMAND_PRIORITY_HIGH,
  COPY_COMMAND,
  CUT_COMMAND,
  DELETE_CHARACTER_COMMAND,
  type LexicalNode,
  mergeRegister,
  PASTE_COMMAND,
  type RangeSelection,
  type TextNode,
} from "lexical";
import { parseChunks } from "../markdown/parse.ts";
import { commitTyping } from "../../document/pacing.ts";
import { paste, placeImages } from "../../cells/actions.ts";
import { pastedFiles, saveImages } from "../../files/images.ts";
import { rewrite } from "../writing/rewrite.ts";
import { type Binding, UNWRITTEN } from "./binding.ts";
import { $export, $lines } from "./convert.ts";
import { keepsCells } from "./guard.ts";
import { $setLink } from "./links.ts";
import { $caret, $isVerbatim, $kindOf, $leafOf, type Caret } from "./nodes.ts";
import { $clearAcrossCells } from "./tables.ts";

/** Code editors and terminals also offer HTML, but of colours alone. */
const RICH_HTML = /<(?:a|b|blockquote|code|em|h[1-6]|i|img|li|strong|table)[\s>]/i;
/** Holds the place of pasted text while the text around it is written. */
const PLACEHOLDER = "\uE000\uE001";

function $selectedMarkdown(selection: RangeSelection, { surroundings: { definitions } }: Binding): string {
  const nodes = selection.getNodes();
  const leaves = new Set(nodes.map((node) => $leafOf(node)));
  const [leaf = null] = leaves;
  // Part of a command, or a few words in one style, is wanted as it reads.
  if (nodes.length === 1 || (leaves.size === 1 && $isVerbatim(leaf))) return selection.getTextContent();

  const offsets = $getCharacterOffsets(selection);
  const [from, to] = selection.isBackward() ? offsets.reverse() : offsets;
  const [start, end] = selection.isBackward()
    ? [selection.focus, selection.anchor]
    : [selection.anchor, selection.focus];
  const included = new Set(nodes.flatMap((node) => [node, ...node.getParents()]));
  const part = {
    has: (node: LexicalNode) => included.has(node),
    textOf: (node: TextNode) =>
      node.getTextContent().slice(node.getKey() === start.key ? from : 0, node.getKey() === end.key ? to : undefined),
  };
  const inside = (leaves.size === 1 && leaf ? leaf : $getRoot())
    .getChildren()
    .flatMap((node) => $export(node, { definitions, part }));
  const blocks = leaves.size === 1 ? ([{ type: "paragraph", children: inside }] as typeof inside) : inside;
  return rewrite("", blocks, { definitions, ending: "\n" })?.text ?? selection.getTextContent();
}

/**
 * Puts markdown into the source as it is spelled, so that whole cells can be pasted too. If it would swallow or break
 * what is around it, as an open fence does, it goes in as plain text.
 */
function pasteMarkdown(binding: Binding, markdown: string): void {
  const { editor, doc, surroundings } = binding;
  const nodes = parseChunks(markdown, surroundings.definitions).flatMap((chunk) => chunk.nodes);
  const isInline = nodes.length <= 1 && (nodes[0]?.type ?? "paragraph") === "paragraph" && !/^::/m.test(markdown);
  let pasted: { text: string; caret: number } | undefined;
  commitTyping();

  editor.update(
    () => {
      const caret = $caret();
      if (!caret) return;
      const { selection, leaf, atStart, atEnd } = caret;
      const inCell = $kindOf(leaf) === "tableCell";
      // In the middle of a line, "# note" or "- 1" is meant as text.
      const asText = inCell || isInline || (!markdown.trim().includes("\n") && !leaf.isEmpty());
      const place = $createTextNode(PLACEHOLDER).setFormat(asText ? selection.format : 0);
      if (!asText && !atStart) selection.insertParagraph();
      $getSelection()?.insertNodes([place]);
      if (!asText && !atEnd) $caret()?.selection.insertParagraph();

      const blocks = $getRoot()
        .getChildren()
        .flatMap((node) => $export(node, surroundings));
      const [before, after] = binding.spell(blocks)?.text.split(PLACEHOLDER) ?? [];
      if (before !== undefined && after !== undefined) {
        const indent = asText ? "" : before.slice(before.lastIndexOf("\n") + 1).replace(/[^>\t]/g, " ");
        const lines = trimBlankLines(markdown).split(/\r\n?|\n/);
        const own = asText
          ? lines.join(" ").replace(/(?<!\\)\|/g, inCell ? "\\|" : "|")
          : lines.reduce(
              (all, line) => all + lineEnding(doc.getState().source) + (line ? indent + line : indent.trimEnd()),
            );
        const text = before + own + after;
        const isPlain =
          asText &&
          nodes.every((node) => node.type === "paragraph" && node.children.every(({ type }) => type === "text"));
        if (!isPlain && keepsCells(doc.getState().pipeline, binding.patchesFor(text), !asText)) {
          pasted = { text, caret: before.length + own.length };
        }
      }
      place
        .select(0, PLACEHOLDER.length)
        .insertNodes(
          asText
            ? [$createTextNode(markdown.replace(/\s*\n\s*/g, " ")).setFormat(place.getFormat())]
            : $lines(markdown),
        );
    },
    { discrete: true, tag: UNWRITTEN },
  );

  if (!pasted) return binding.commit();
  doc.applyPatches(binding.patchesFor(pasted.text));
  binding.reload();
  binding.selectOffset(pasted.caret);
}

async function pasteImages(binding: Binding, files: File[]): Promise<void> {
  const { doc, editor, key } = binding;
  const markdown = await saveImages(doc, files);
  if (!markdown) return;
  // The person may have gone elsewhere meanwhile.
  if (editor.getRootElement()) pasteMarkdown(binding, markdown);
  else paste(doc, markdown, doc.place(key) && { key });
}

function $paste({ selection, leaf }: Caret, data: DataTransfer, binding: Binding): void {
  const [text, html] = [data.getData("text/plain"), data.getData("text/html")];
  const files = pastedFiles(data);
  if (files.length > 0 && $isVerbatim(leaf) && !text) return void placeImages(binding.doc, files, { key: binding.key });
  if (files.length > 0 && !$isVerbatim(leaf)) return void pasteImages(binding, files);
  if ($isVerbatim(leaf)) return selection.insertNodes($lines(text));
  if (selection.hasFormat("code") && !text.includes("\n")) return selection.insertText(text);
  if (!selection.isCollapsed() && /^https?:\/\/\S+$/.test(text)) return $setLink(selection, text);
  $clearAcrossCells(selection);
  if (RICH_HTML.test(html)) {
    void import("./html.ts").then(({ htmlToMarkdown }) => pasteMarkdown(binding, htmlToMarkdown(html) || text));
  } else if (text) {
    // The paste is an update of its own, which cannot start inside this one.
    void Promise.resolve().then(() => pasteMarkdown(binding, text));
  }
}

export function registerClipboard(binding: Binding): () => void {
  const { editor } = binding;
  const $copy = (event: Event | null): boolean => {
    const selection = $getSelection();
    if (!(event instanceof ClipboardEvent) || !$isRangeSelection(selection) || selection.isCollapsed()) return false;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", $selectedMarkdown(selection, binding));
    return true;
  };
  const $onPaste = (event: Event): boolean => {
    const caret = $caret();
    const data = event instanceof ClipboardEvent ? event.clipboardData : (event as InputEvent).dataTransfer;
    event.preventDefault();
    if (caret && data) $paste(caret, data, binding);
    return true;
  };
  return mergeRegister(
    editor.registerCommand(COPY_COMMAND, $copy, COMMAND_PRIORITY_HIGH),
    editor.registerCommand(
      CUT_COMMAND,
      (event) => $copy(event) && editor.dispatchCommand(DELETE_CHARACTER_COMMAND, true),
      COMMAND_PRIORITY_HIGH,
    ),
    editor.registerCommand(PASTE_COMMAND, $onPaste, COMMAND_PRIORITY_HIGH),
  );
}
