// Static prose and its editor draw the same characters, so a count of them carries a caret from one to the other.
import { patchesBetween } from "../document/difference.ts";
import { toChanges } from "../document/history.ts";

export interface TextSelection {
  anchor: number;
  focus: number;
}

/** A stretch of visible text, and the place in the page for each offset in it. */
interface Run {
  text: string;
  node: Node;
  point(offset: number): [Node, number];
}

const LEAVES = "p, h1, h2, h3, h4, h5, h6, td, th, pre";
const PICTURES = "img, hr, .markdown-remote-image";

function* runsIn(parent: Node): Generator<Run> {
  for (const [index, node] of parent.childNodes.entries()) {
    const beside = (offset: number): [Node, number] => [parent, offset > 0 ? index + 1 : index];
    if (node instanceof Text) yield { text: node.data, node, point: (offset) => [node, offset] };
    else if (!(node instanceof HTMLElement)) continue;
    else if (node.matches(PICTURES)) yield { text: "\uFFFC", node, point: beside };
    else if (node.contentEditable === "false") {
      yield { text: Array.from(runsIn(node), (run) => run.text).join(""), node, point: beside };
    } else if (node.tagName === "BR") {
      // A last one only gives an empty line its height.
      if (node.nextSibling) yield { text: "\n", node, point: beside };
    } else {
      yield* runsIn(node);
      if (node.matches(LEAVES)) yield { text: "\u2029", node, point: () => [node, node.childNodes.length] };
    }
  }
}

export const visibleText = (root: Element): string => Array.from(runsIn(root), (run) => run.text).join("");

/** Gives the function that takes an offset in one visible text to the same place in the next. */
export function followWords(before: string, after: string): (offset: number) => number {
  const wordPerLine = (text: string): string => text.replace(/[ \u2029]/g, "\n");
  const changes = toChanges(patchesBetween(wordPerLine(before), wordPerLine(after)), before.length);
  return (offset) => changes.mapPos(Math.min(offset, before.length));
}

function offsetOf(root: Element, node: Node, offset: number): number {
  const caret = document.createRange();
  caret.setStart(node, offset);
  let count = 0;
  for (const run of runsIn(root)) {
    if (run.node === node && node instanceof Text) return count + offset;
    if (caret.comparePoint(...run.point(0)) >= 0) break;
    count += run.text.length;
  }
  return count;
}

export function readSelection(root: Element): TextSelection | undefined {
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = getSelection() ?? {};
  if (!anchorNode || !focusNode || !root.contains(anchorNode) || !root.contains(focusNode)) return undefined;
  return { anchor: offsetOf(root, anchorNode, anchorOffset), focus: offsetOf(root, focusNode, focusOffset) };
}

/** At a boundary, a caret belongs to the text before it. */
export function pointAt(root: Element, offset: number, leanForward = false): [Node, number] {
  let last: [Node, number] = [root, 0];
  for (const run of runsIn(root)) {
    const holdsItsEnd = run.text !== "\u2029" && run.node.nodeName !== "HR" && !leanForward;
    if (offset < run.text.length || (holdsItsEnd && offset === run.text.length)) return run.point(offset);
    offset -= run.text.length;
    last = run.point(run.text.length);
  }
  return last;
}
