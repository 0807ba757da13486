import { ancestry, compareRanks, type Instance, type Legacy, type Link, NO_LEGACY, resultOf } from "./instance.ts";

export function mergeLegacies(legacies: Legacy[]): Legacy {
  const distinct = [...new Set(legacies)];
  if (distinct.length <= 1) return distinct[0] ?? NO_LEGACY;
  return {
    exports: mergeExports(distinct.map(({ exports }) => exports)),
    marks: Object.fromEntries(
      [...new Set(distinct.map(({ marks }) => marks))].flatMap((marks) => Object.entries(marks)),
    ),
    services: [...new Set([...new Set(distinct.map(({ services }) => services))].flat())],
  };
}

/** At a join the lowest cell in the document wins. */
function mergeExports(all: Legacy["exports"][]): Legacy["exports"] {
  const distinct = [...new Set(all)].filter(({ size }) => size > 0);
  if (distinct.length <= 1) return distinct[0] ?? NO_LEGACY.exports;
  const merged = new Map<string, Instance>();
  for (const exports of distinct) {
    for (const [name, exporter] of exports) {
      const rival = merged.get(name);
      if (!rival || compareRanks(exporter, rival) > 0) merged.set(name, exporter);
    }
  }
  return merged;
}

/** Exports never leave a `parallel`, so an edge out of one carries those that went in. */
function exportsAcross(source: Instance, to: Instance): Legacy["exports"] {
  if (source.parent === to.parent) return source.passes.exports;
  const shared = new Set(ancestry(to));
  const left = [...ancestry(source)].filter((outer) => !shared.has(outer) && outer.cell.kind === "parallel");
  return left.at(-1)?.inherited.exports ?? source.passes.exports;
}

function legacyOver({ edge, source }: Link, to: Instance): Legacy {
  const { passes } = source;
  if (edge.why === "order" || edge.why === "needs" || edge.why === "handler") {
    const exports = exportsAcross(source, to);
    return exports === passes.exports ? passes : { ...passes, exports };
  }
  // An approval or a manual cell leaves less of a mark on what merely follows it than on what reads it.
  const result = edge.why === "reference" ? resultOf(source) : undefined;
  const marks =
    result && source.children.length === 0 && !Object.hasOwn(passes.marks, source.key)
      ? { [source.key]: result.stamp }
      : passes.marks;
  return { exports: NO_LEGACY.exports, marks, services: passes.services };
}

export function inherit(instance: Instance): Legacy {
  const { links, parent } = instance;
  const legacies = links.map((link) => legacyOver(link, instance));
  const followsSibling = links.some(({ edge, source }) => edge.on !== undefined && source.parent === parent);
  return mergeLegacies(followsSibling || !parent ? legacies : [parent.bequest, ...legacies]);
}

/** What a cell with a result passes on. `mark` stands for that result. */
export function legacyAfter(instance: Instance, mark: string): Legacy {
  const { inherited, cell, options, key, step } = instance;
  const exported = Object.keys(resultOf(instance)?.exports ?? {});
  const own = { [key]: mark };
  const leavesService = options.background || step === "open" || step === "setup";
  return {
    exports:
      exported.length === 0
        ? inherited.exports
        : new Map([...inherited.exports, ...exported.map((name) => [name, instance] as const)]),
    // Answering again the same way changes nothing, so an approval lets the marks before it through.
    marks: options.manual ? inherited.marks : cell.kind === "approval" ? { ...inherited.marks, ...own } : own,
    services: leavesService ? [...inherited.services, instance] : inherited.services,
  };
}
