import { type Frontmatter, resolveValues } from "@lanebook/document";
import type { Key } from "../run/result.ts";
import type { Budget, Instance, Named } from "../scheduler/instance.ts";
import type { Schedule } from "../scheduler/schedule.ts";
import { instantiate, lineageOf } from "../scheduler/scopes.ts";
import { poolsWithin } from "../scheduler/slots.ts";
import { fillOptions } from "../values/references.ts";
import { Gap, isGap, type Value } from "../values/value.ts";

export const NESTING_LIMIT = 16;

/** The names of a pipeline's own scope. `read` gives each value. */
export function namesOf(
  { inputs, variables }: Frontmatter,
  read: (name: string, reveal: boolean) => Value | Gap,
): Map<string, Named> {
  return new Map(
    [...variables.keys(), ...inputs.keys()].map((name) => [
      name,
      { read: (reveal) => read(name, reveal), defining: inputs.has(name) },
    ]),
  );
}

/** A budget counts what was spent under it before a resume too. */
export function budgetFor({ setup }: Schedule, owner: Instance, limit: number | undefined): Budget[] {
  if (limit === undefined) return [];
  const isUnder = (key: Key): boolean => !owner.parent || key.startsWith(`${owner.key}/`);
  let spent = 0;
  for (const [key, usd] of setup.past?.spentUsd ?? []) if (isUnder(key)) spent += usd;
  return [{ limit, spent, owner }];
}

export function openSubPipeline(schedule: Schedule, call: Instance): Gap | undefined {
  const { key, cell, scope, options } = call;
  if (options.src === undefined) return new Gap("unknown", "its src is not known yet");
  const file = schedule.world.loadPipeline(scope.file.path, options.src);
  if (!("pipeline" in file)) return new Gap("refused", file.message);
  const callers = [...scope.callers, file.path];
  if (scope.callers.includes(file.path))
    return new Gap("refused", `a pipeline cannot call itself: ${callers.join(" → ")}`);
  if (callers.length > NESTING_LIMIT)
    return new Gap("refused", `sub-pipelines nest deeper than the limit of ${NESTING_LIMIT}`);

  const { frontmatter } = file.pipeline;
  const unresolved =
    options === cell.options ? Object.keys(cell.lateOptions).filter((name) => name.startsWith("with.")) : [];
  const { values, diagnostics } = resolveValues(frontmatter, options.with ?? {}, {});
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length > 0 && unresolved.length === 0)
    return new Gap("refused", errors.map(({ message }) => message).join("; "));
  const valueOf = (name: string, reveal: boolean): Value | Gap => {
    if (unresolved.includes(`with.${name}`)) return new Gap("unknown", `${name} is not known yet`);
    const revealed =
      reveal && Object.hasOwn(cell.lateOptions, `with.${name}`) ? fillOptions(schedule, call, true) : undefined;
    if (isGap(revealed)) return revealed;
    const truly = revealed?.with?.[name];
    return truly !== undefined && truly !== options.with?.[name] ? truly : (values[name] ?? "");
  };

  call.pools = poolsWithin(call.pools, frontmatter.concurrency);
  if (!call.budgets.some(({ owner }) => owner === call))
    call.budgets = [...call.budgets, ...budgetFor(schedule, call, frontmatter.budget)];
  call.inner = {
    prefix: `${key}/`,
    lineage: `${lineageOf(call)}/`,
    file,
    callers,
    instances: new Map(),
    names: namesOf(frontmatter, valueOf),
    where: { ...scope.where, within: [...(scope.where.within ?? []), cell.id] },
    rank: call.rank,
  };
  call.children = instantiate(schedule, call, call.inner, file.pipeline.cells);
  return undefined;
}
