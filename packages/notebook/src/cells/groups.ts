import type { BlockKey, OutlineNode } from "../document/outline.ts";

const SIZE = 40;

/**
 * Cuts a list into groups of about `SIZE`. Cuts stay where they were, since a block that changed group would be
 * drawn anew, and a group whose blocks are the same is the same array.
 */
export function createGrouper(): (nodes: OutlineNode[]) => OutlineNode[][] {
  let previous = new Map<BlockKey | undefined, OutlineNode[]>();
  return (nodes) => {
    const groups: OutlineNode[][] = [];
    let start = 0;
    for (let end = 1; end <= nodes.length; end++) {
      if (end < nodes.length && !previous.has(nodes[end]?.key)) continue;
      for (; end - start > 2 * SIZE; start += SIZE) groups.push(nodes.slice(start, start + SIZE));
      const group = nodes.slice(start, end);
      const old = previous.get(group[0]?.key);
      groups.push(old?.length === group.length && old.every((node, index) => node === group[index]) ? old : group);
      start = end;
    }
    previous = new Map(groups.map((group) => [group[0]?.key, group]));
    return groups;
  };
}
