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
