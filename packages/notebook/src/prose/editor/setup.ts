import { registerRichText } from "@lexical/rich-text";
import { $getNearestNodeFromDOMNode, createEditor, type ElementNode, mergeRegister } from "lexical";
import { openInsertMenu } from "../../cells/insertion.ts";
import type { OpenDocument } from "../../document/store.ts";
import { followLink } from "../following.ts";
import { linkHref } from "../markdown/addresses.ts";
import { endOf, parseChunks } from "../markdown/parse.ts";
import { commitTyping } from "../../document/pacing.ts";
import { canonicalBlocks } from "../writing/canonical.ts";
import { Binding } from "./binding.ts";
import { $repair, $toggleTask } from "./blocks.ts";
import { registerClipboard } from "./clipboard.ts";
import { $export } from "./convert.ts";
import { registerKeys } from "./keys.ts";
import { $addressOf, $linkAround } from "./links.ts";
import { $around, BlockNode, LinkNode, WholeNode } from "./nodes.ts";
import { registerShortcuts } from "./shortcuts.ts";

/** Where an empty line of the editor falls in the source, which does not hold it. */
function $offsetOf(line: ElementNode, { doc, key, surroundings }: Binding): number {
  const above = canonicalBlocks(line.getPreviousSiblings().flatMap((node) => $export(node, surroundings)));
  const chunks = parseChunks(doc.place(key)?.node.text ?? "", surroundings.definitions);
  const ends = chunks.flatMap(({ start, nodes }) => nodes.map((node) => start + endOf(node)));
  const written = canonicalBlocks(chunks.flatMap(({ nodes }) => nodes));
  return ends[written[above.length - 1]?.last ?? -1] ?? 0;
}

/** Ticks a task's box, which is drawn to the left of its item, or puts the caret by an image. False with neither. */
export function pressAt({ editor }: Binding, x: number, y: number): boolean {
  const item = document.elementFromPoint(x, y);
  if (item?.matches("img, .markdown-remote-image")) {
    editor.update(() => $getNearestNodeFromDOMNode(item)?.selectNext(0, 0));
    return true;
  }
  if (!item?.matches("li[data-task]") || x >= item.getBoundingClientRect().left) return false;
  editor.update(() => {
    const node = $getNearestNodeFromDOMNode(item);
    $toggleTask(node && $around(node, "listItem"));
  });
  return true;
}

/** Makes `root` the editor of a run of prose, until `stop` is called. */
export function startEditor(root: HTMLElement, doc: OpenDocument, key: string): { binding: Binding; stop(): void } {
  const editor = createEditor({
    namespace: "prose",
    nodes: [BlockNode, LinkNode, WholeNode],
    theme: { text: { bold: "is-bold", italic: "is-italic", strikethrough: "is-struck" } },
    onError: reportError,
  });
  editor.setRootElement(root);
  const binding = new Binding(editor, root, doc, key);
  let offeredAt: string | undefined;

  function onMouseDown(event: MouseEvent): void {
    const follows = event.ctrlKey || event.metaKey;
    if (!follows && pressAt(binding, event.clientX, event.clientY)) event.preventDefault();
    if (!follows) return;
    const { base, definitions } = binding.surroundings;
    editor.read(() => {
      const node = $getNearestNodeFromDOMNode(event.target as Node);
      const link = node && $linkAround(node);
      if (link) followLink(linkHref($addressOf(link, definitions), base));
    });
  }
  root.addEventListener("mousedown", onMouseDown);

  const stop = mergeRegister(
    () => editor.setRootElement(null),
    () => root.removeEventListener("mousedown", onMouseDown),
    registerRichText(editor),
    editor.registerNodeTransform(BlockNode, $repair),
    registerShortcuts(editor, () => binding.surroundings),
    registerClipboard(binding),
    registerKeys(editor, {
      surroundings: () => binding.surroundings,
      leave: (direction) => queueMicrotask(() => (commitTyping(), doc.stepFrom(key, direction))),
      finish: (advance) =>
        queueMicrotask(() => {
          commitTyping();
          doc.selectBlock(key);
          if (advance) doc.advance();
        }),
      offerCells(line) {
        // Someone who has closed the menu and presses the key again wants a slash.
        offeredAt = offeredAt === line.getKey() ? undefined : line.getKey();
        if (!offeredAt) return false;
        commitTyping();
        openInsertMenu(doc, { key, offset: $offsetOf(line, binding) });
        return true;
      },
    }),
    binding.connect(),
  );
  return { binding, stop };
}
