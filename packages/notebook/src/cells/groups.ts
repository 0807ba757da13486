import type { BlockKey } from "../document/outline.ts";

/**
 * Cuts a list into groups of about `size`. Cuts stay where they were, since a block that changed group would be
 * drawn anew, and a group whose blocks are the same is the same array.
 */
export function createGrouper<Node>(
  size: number,
  keyOf: (node: Node | undefined) => BlockKey | undefined,
): (nodes: Node[]) => Node[][] {
  let previous = new Map<BlockKey | undefined, Node[]>();
  return (nodes) => {
    const groups: Node[][] = [];
    let start = 0;
    for (let end = 1; end <= nodes.length; end++) {
      if (end < nodes.length && !previous.has(keyOf(nodes[end]))) continue;
      for (; end - start > 2 * size; start += size) groups.push(nodes.slice(start, start + size));
      const group = nodes.slice(start, end);
      const old = previous.get(keyOf(group[0]));
      groups.push(old?.length === group.length && old.every((node, index) => node === group[index]) ? old : group);
      start = end;
    }
    previous = new Map(groups.map((group) => [keyOf(group[0]), group]));
    return groups;
  };
}
