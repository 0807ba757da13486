import type { List, Nodes, Parents, PhrasingContent, RootContent } from "mdast";

// Markdown spells one meaning in many ways, and an editor holds things that markdown cannot, such as a trailing space
// or an empty paragraph. The canonical tree is what the two have in common: they agree when theirs are equal.

export type Mark = Extract<PhrasingContent, { type: "emphasis" | "strong" | "delete" | "link" | "linkReference" }>;

/** Text, code or something indivisible, with the marks around it by their keys. */
export interface Piece {
  node: Exclude<PhrasingContent, Mark>;
  marks: ReadonlyMap<string, Mark>;
}

export const isMark = (node: PhrasingContent): node is Mark => "children" in node;
export const isLink = (node: Nodes): boolean => node.type === "link" || node.type === "linkReference";

export function markKey(mark: Mark): string {
  if (mark.type === "link") return `link ${mark.url} ${mark.title ?? ""}`;
  return mark.type === "linkReference" ? `link [${mark.identifier}]` : mark.type;
}

/** An address that is a link by being written out. Editing its text edits the link, so it counts as text. */
export const isAutolink = (node: Pick<Nodes, "data">): boolean => node.data !== undefined && "autolink" in node.data;

export function piecesOf(nodes: readonly PhrasingContent[], marks: Piece["marks"] = new Map()): Piece[] {
  return nodes.flatMap((node) => {
    if (isMark(node)) {
      return piecesOf(node.children, isAutolink(node) ? marks : new Map(marks).set(markKey(node), node));
    }
    if (node.type !== "text" && node.type !== "inlineCode") return [{ node, marks }];
    return node.value ? [{ node: { type: node.type, value: node.value.replace(/\r\n?|\n/g, " ") }, marks }] : [];
  });
}

/** Drops spaces and breaks from the edges of a paragraph, and spaces from the edges of its lines. */
function trimmed(pieces: Piece[], space: RegExp): Piece[] {
  let edge: "paragraph" | "line" | undefined = "paragraph";
  return pieces.flatMap((piece) => {
    if (piece.node.type === "break") {
      if (edge === "paragraph") return [];
      edge = "line";
      return [piece];
    }
    if (edge && piece.node.type === "text") {
      const value = piece.node.value.replace(space, "");
      if (!value) return [];
      piece = { ...piece, node: { type: "text", value } };
    }
    edge = undefined;
    return [piece];
  });
}

/** Outermost first, among marks that cover the same text. */
const NESTING: Mark["type"][] = ["link", "linkReference", "delete", "emphasis", "strong"];

function nest(pieces: Piece[], open: string[]): PhrasingContent[] {
  const nodes: PhrasingContent[] = [];
  const push = (node: PhrasingContent) => {
    const last = nodes.at(-1);
    if ((node.type === "text" || node.type === "inlineCode") && last?.type === node.type) {
      nodes[nodes.length - 1] = { type: node.type, value: last.value + node.value };
    } else nodes.push(node);
  };
  const linkAt = (index: number) =>
    [...(pieces[index]?.marks ?? [])].find(([key, mark]) => isLink(mark) && !open.includes(key))?.[0];

  for (let at = 0, piece; (piece = pieces[at]);) {
    const reaches = [...piece.marks].flatMap(([key, mark]) => {
      if (open.includes(key)) return [];
      let end = at;
      while (pieces[end]?.marks.has(key)) end++;
      // A style can be closed and opened again, but a link would become two.
      while (end > at && linkAt(end) && linkAt(end) === linkAt(end - 1)) end--;
      return [{ key, mark, end }];
    });
    const [widest] = reaches.sort(
      (a, b) => b.end - a.end || NESTING.indexOf(a.mark.type) - NESTING.indexOf(b.mark.type),
    );
    if (widest) wrap(widest.mark, nest(pieces.slice(at, widest.end), [...open, widest.key])).forEach(push);
    else push(piece.node);
    at = widest?.end ?? at + 1;
  }
  return nodes;
}

/** Emphasis cannot begin or end with a space, so those go outside it. */
function wrap(mark: Mark, children: PhrasingContent[]): PhrasingContent[] {
  if (isLink(mark)) return [{ ...mark, children }];
  const parts = children.flatMap((node): PhrasingContent[] => {
    if (node.type !== "text") return [node];
    return node.value.split(/^(\s+)|(?<!\s)(\s+)$/).flatMap((value) => (value ? [{ type: "text", value }] : []));
  });
  const isSolid = (node: PhrasingContent) =>
    node.type !== "break" && (node.type !== "text" || node.value.trim() !== "");
  const [from, to] = [parts.findIndex(isSolid), parts.findLastIndex(isSolid) + 1];
  if (from < 0) return children;
  return [...parts.slice(0, from), { ...mark, children: parts.slice(from, to) }, ...parts.slice(to)];
}

function inline(nodes: PhrasingContent[], oneLine: boolean): PhrasingContent[] {
  const pieces = piecesOf(nodes).map((piece): Piece =>
    oneLine && piece.node.type === "break" ? { ...piece, node: { type: "text", value: " " } } : piece,
  );
  return nest(trimmed(trimmed(pieces, /^[ \t]+/).reverse(), /(?<![ \t])[ \t]+$/).reverse(), []);
}

const known = new WeakMap<RootContent, RootContent | undefined>();

/** Undefined for a block that markdown cannot hold. */
function canonical(node: RootContent): RootContent | undefined {
  if (!known.has(node)) known.set(node, canonicalise(node));
  return known.get(node);
}

function canonicalise(node: RootContent): RootContent | undefined {
  const withChildren = (children: RootContent[]) => ({ ...node, children }) as RootContent;
  switch (node.type) {
    case "paragraph": {
      const children = inline(node.children, false);
      return children.length > 0 ? withChildren(children) : undefined;
    }
    case "heading":
    case "tableCell":
      return withChildren(inline(node.children, true));
    case "listItem": {
      const children = canonicalBlocks(node.children).flatMap(({ block }, index, all) => {
        if (block.type !== "list" || all[index - 1]?.block.type !== "paragraph") return [block];
        // A lone dash under a line of text would make that a heading.
        const first = block.children.findIndex((item) => item.children.length > 0);
        return first < 0 ? [] : [{ ...block, children: block.children.slice(first) }];
      });
      return {
        ...withChildren(children),
        checked: children[0]?.type === "paragraph" ? node.checked : null,
      } as RootContent;
    }
    case "blockquote":
      return withChildren(canonicalBlocks(node.children).map(({ block }) => block));
    case "list":
    case "table":
    case "tableRow": {
      const children = (node as Parents).children.flatMap((child) => canonical(child) ?? []);
      return children.length > 0 ? withChildren(children) : undefined;
    }
    default:
      return node;
  }
}

/** A canonical block, and the indexes of the first and last of the nodes that it stands for. */
export interface CanonicalBlock {
  block: RootContent;
  first: number;
  last: number;
}

const continues = (list: List, next: RootContent): next is List =>
  next.type === "list" && Boolean(next.ordered) === Boolean(list.ordered);

/** Lists of one kind with nothing between them are one list, as they would be when read back. */
export function canonicalBlocks(nodes: readonly RootContent[]): CanonicalBlock[] {
  const blocks: CanonicalBlock[] = [];
  nodes.forEach((node, index) => {
    const block = canonical(node);
    const previous = blocks.at(-1);
    if (block && previous?.block.type === "list" && continues(previous.block, block)) {
      previous.block = { ...previous.block, children: [...previous.block.children, ...block.children] };
      previous.last = index;
    } else if (block) blocks.push({ block, first: index, last: index });
  });
  return blocks;
}
