/** Groups without `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Member, Name>(
  members: Iterable<Member>,
  nameOf: (member: Member) => Name,
): Map<Name, Member[]> {
  const groups = new Map<Name, Member[]>();
  for (const member of members) {
    if (!groups.get(nameOf(member))?.push(member)) groups.set(nameOf(member), [member]);
  }
  return groups;
}

/** The ids in their own order, but each after all that lead to it. A cycle, as in a half-typed document, is cut. */
export function inEdgeOrder(ids: Iterable<string>, before: (id: string) => string[]): string[] {
  const ordered: string[] = [];
  const seen = new Set<string>();
  for (const start of ids) {
    const stack: { id: string; left: string[] }[] = [];
    const enter = (id: string): void => {
      if (seen.has(id)) return;
      seen.add(id);
      stack.push({ id, left: before(id).toReversed() });
    };
    enter(start);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.left.pop();
      if (next !== undefined) enter(next);
      else ordered.push(stack.pop()?.id ?? top.id);
    }
  }
  return ordered;
}
