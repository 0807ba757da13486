import { namesIn } from "../scheduler/basis.ts";
import { isHandling } from "../scheduler/edges.ts";
import { ancestry, type Instance, resultOf } from "../scheduler/instance.ts";
import type { Schedule } from "../scheduler/schedule.ts";
import { locate } from "../scheduler/scopes.ts";
import { NOT_SELECTED } from "../work/reuse.ts";

function isAbsent(instance: Instance): boolean {
  return !instance.selected && !resultOf(instance) && instance.ending?.reason?.code === NOT_SELECTED.code;
}

/** Notes each value that a cell of a partial run would take from another run, if it is missing, failed or stale. */
export function checkBorrowedValues(schedule: Schedule, instance: Instance): void {
  if (!schedule.choice.cells) return;
  const { cell, scope, key, inherited } = instance;
  const top = [...ancestry(instance)].find((outer) => !outer.scope.where.within)?.cell.id;
  const lacks = (message: string): void => {
    schedule.lacking.push({ key, message, fix: `Run the cells before it too, with --to ${top}.` });
  };
  const noteAge = ({ key: source, stale }: Instance): void => {
    if (stale !== undefined) schedule.warnings.add(`${key} uses the result of ${source}, which is stale: ${stale}`);
  };

  const optional = new Set(cell.references.flatMap((reference) => (reference.to === "cell" ? reference.id : [])));
  for (const reference of cell.references) {
    if (reference.to === "cell" && reference.fallback === undefined) optional.delete(reference.id);
  }
  for (const { edge } of instance.links) {
    if (edge.why !== "reference") continue;
    const { source, target = source } = locate(scope, edge.from);
    if (target.selected) continue;
    const result = resultOf(target);
    if (isAbsent(target) && !optional.has(edge.from)) {
      lacks(`${key} needs the result of ${edge.from}, and no earlier run with these inputs and variables has one`);
    } else if (result?.status === "failed" && !result.allowed && !isHandling(instance)) {
      lacks(`${key} needs the result of ${edge.from}, which failed last time`);
    } else noteAge(target);
  }

  if (!cell.script) return;
  const mentioned = namesIn(cell);
  for (const [name, exporter] of inherited.exports) if (mentioned.has(name) && !exporter.selected) noteAge(exporter);
  const doubtful = [...mentioned].filter(
    (name) => schedule.choice.exportedElsewhere.has(name) && !inherited.exports.has(name),
  );
  if (doubtful.length === 0) return;
  // Without its export a name is empty, and `rm -rf "$DIR/"` would run all the same.
  for (const [name, exporter] of unmetExports(instance, new Set(doubtful))) {
    lacks(
      `${key} uses ${name}, which ${exporter.key} exports, and no earlier run with these inputs and variables has its result`,
    );
  }
}

function unmetExports(instance: Instance, mentioned: Set<string>): Map<string, Instance> {
  const unmet = new Map<string, Instance>();
  const upstream = new Set(ancestry(instance));
  const around = new Set(upstream);
  for (const at of upstream) {
    for (const { edge, source } of at.links) if (edge.why !== "reference") upstream.add(source);
    if (!around.has(at) && at.cell.kind !== "parallel") for (const child of at.children) upstream.add(child);
    if (!isAbsent(at) || at.cell.handler || at.options.manual) continue;
    for (const name of at.cell.script?.exported ?? []) {
      const provided = instance.scope.names.has(name) || instance.cell.script?.exported.includes(name);
      if (mentioned.has(name) && !provided && !unmet.has(name)) unmet.set(name, at);
    }
  }
  return unmet;
}
