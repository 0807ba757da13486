import { $isElementNode, $isTextNode, type LexicalNode } from "lexical";
import { $importWhole, type Surroundings } from "./convert.ts";
import { BlockNode, type Caret, WholeNode } from "./nodes.ts";

/** A part of a block or an image that is in the file but not among its text. */
export interface Detail {
  node: LexicalNode;
  label: string;
  placeholder: string;
  value: string;
  $set(value: string): void;
}

const $isImage = (node: LexicalNode | null | undefined): node is WholeNode =>
  node instanceof WholeNode && (node.node.type === "image" || node.node.type === "imageReference");

function $imageBeside({ selection }: Caret): WholeNode | undefined {
  if (!selection.isCollapsed()) return undefined;
  const [node, { offset }] = [selection.anchor.getNode(), selection.anchor];
  const beside = $isElementNode(node)
    ? [node.getChildAtIndex(offset - 1), node.getChildAtIndex(offset)]
    : [
        offset === 0 ? node.getPreviousSibling() : null,
        $isTextNode(node) && offset === node.getTextContentSize() ? node.getNextSibling() : null,
      ];
  return beside.find($isImage);
}

/** The language of the fence that the caret is in, or the address and description of the image beside it. */
export function $detailsAt(caret: Caret, around: Surroundings): Detail[] {
  const { leaf } = caret;
  if (leaf instanceof BlockNode && leaf.head.type === "code") {
    const { head } = leaf;
    const $set = (typed: string): void => {
      const [lang, ...meta] = typed.split(/\s+/).filter(Boolean);
      // What follows the language would take the place of one that was removed.
      leaf.setHead({ type: "code", lang, meta: lang && (meta.join(" ") || head.meta) });
    };
    return [{ node: leaf, label: "Language", placeholder: "bash", value: head.lang ?? "", $set }];
  }

  const node = $imageBeside(caret);
  const image = node?.node;
  if (!node || (image?.type !== "image" && image?.type !== "imageReference")) return [];
  const { url = "", title } = image.type === "image" ? image : (around.definitions.get(image.identifier) ?? {});
  const alt = image.alt ?? "";
  const $become = (next: typeof image): void => void node.replace($importWhole(next, around)).selectNext(0, 0);
  return [
    {
      node,
      label: "Image address",
      placeholder: "A path in the project",
      value: url,
      $set: (typed) => $become({ type: "image", url: typed, title, alt }),
    },
    {
      node,
      label: "Description",
      placeholder: "What the image shows",
      value: alt,
      $set: (typed) =>
        $become({ ...image, alt: typed, ...(image.type === "imageReference" && { referenceType: "full" }) }),
    },
  ];
}
