import type { Cell, CellId, Edge } from "@lanebook/document";
import type { InstanceInfo, Key } from "../run/result.ts";
import { type Instance, type Link, NO_LEGACY, type Scope } from "./instance.ts";
import type { Schedule } from "./schedule.ts";

const NOWHERE = { start: 0, end: 0 };

/** A stand-in cell for the root, an item, a round or a worktree step, which have none in the document. */
export function plainCell(id: CellId, shape: Partial<Cell> = {}): Cell {
  return {
    id,
    kind: "group",
    index: 0,
    children: [],
    options: {},
    lateOptions: {},
    references: [],
    edges: [],
    handler: false,
    definition: "",
    span: NOWHERE,
    syntax: { form: "leaf", indent: 0, opening: NOWHERE, colons: NOWHERE, kind: NOWHERE, attributes: [] },
    ...shape,
  };
}

export function newInstance(cell: Cell, info: InstanceInfo, scope: Scope, parent: Instance | undefined): Instance {
  return {
    key: info.key,
    info,
    cell,
    scope,
    parent,
    rank: [...scope.rank, cell.index],
    selected: parent?.selected ?? true,
    quiet: parent?.quiet ?? false,
    phase: "pending",
    waitsFor: 0,
    waiters: [],
    links: [],
    options: cell.options,
    inherited: NO_LEGACY,
    passes: NO_LEGACY,
    attempts: 0,
    spentUsd: 0,
    pools: [],
    budgets: [],
    review: 1,
    children: [],
    replaced: [],
    open: 0,
    bequest: NO_LEGACY,
  };
}

export function announce(schedule: Schedule, instances: Instance[]): void {
  const cells = instances.filter(({ quiet }) => !quiet).map(({ info }) => info);
  if (cells.length > 0) schedule.events.push({ type: "cells-added", cells });
}

/**
 * Makes instances of `cells` inside an open container, and of the cells in their groups and parallels, which share
 * their scope. Items, rounds, sub-pipelines, revisions and retried containers all begin here. A `revised` cell gets a
 * new key, while a retried one keeps its own.
 */
export function instantiate(
  schedule: Schedule,
  parent: Instance,
  scope: Scope,
  cells: Cell[],
  revised = false,
): Instance[] {
  const made: Instance[] = [];
  const make = (cell: Cell, container: Instance): Instance => {
    const earlier = scope.instances.get(cell.id);
    const revision = revised ? (earlier?.info.revision ?? 1) + 1 : earlier?.info.revision;
    const key: Key = `${scope.prefix}${cell.id}${revision ? `@${revision}` : ""}`;
    const info: InstanceInfo = {
      key,
      id: cell.id,
      kind: cell.kind,
      title: cell.title,
      parent: container.parent && container.key,
      position: cell.index,
      handler: cell.handler || undefined,
      ...scope.where,
      revision,
      replaces: revised ? earlier?.key : undefined,
    };
    const instance = newInstance(cell, info, scope, container);
    const { cells: chosen } = schedule.choice;
    if (chosen && !scope.where.within && !revised) instance.selected &&= chosen.has(cell.id);
    instance.quiet ||= !container.selected && container.inner !== undefined;
    scope.instances.set(cell.id, instance);
    made.push(instance);
    if (cell.kind === "group" || cell.kind === "parallel") {
      instance.children = cell.children.map((child) => make(child, instance));
      instance.open = instance.children.length;
    }
    return instance;
  };
  const children = cells.map((cell) => make(cell, parent));
  parent.open += children.length;

  for (const instance of made) {
    if (instance.parent !== parent) instance.waitsFor++;
    for (const edge of instance.cell.edges) {
      const { source } = locate(scope, edge.from);
      (instance.info.edges ??= []).push({ ...edge, from: source.key });
      if (source.announced) continue;
      source.waiters.push(instance);
      instance.waitsFor++;
    }
    if (instance.waitsFor === 0) schedule.agenda.push({ do: "admit", instance });
  }
  announce(schedule, made);
  return children;
}

/** Records that instances which were only just made come after others that have already ended. */
export function showAfter(made: Instance[], ended: Instance[]): void {
  const keys = new Set(made.map(({ key }) => key));
  const waitedFor = new Set(ended.flatMap(({ info }) => info.edges?.map(({ from }) => from) ?? []));
  const edges = ended.flatMap(({ key }): Edge[] =>
    waitedFor.has(key) ? [] : [{ from: key, why: "order", on: "success" }],
  );
  for (const { info } of made) {
    if (edges.length > 0 && !info.edges?.some(({ from }) => keys.has(from)))
      info.edges = [...edges, ...(info.edges ?? [])];
  }
}

/** One of the things that `instance` waits for is there. */
export function release(schedule: Schedule, instance: Instance): void {
  if (--instance.waitsFor === 0) schedule.agenda.push({ do: "admit", instance });
}

function visible(scope: Scope | undefined, id: CellId): Instance | undefined {
  return scope && (scope.instances.get(id) ?? visible(scope.outer, id));
}

/** The instance that `id` means here. From outside a loop it is that of the last round, if that has begun. */
export function locate(scope: Scope, id: CellId): Omit<Link, "edge"> {
  const direct = visible(scope, id);
  if (direct) return { source: direct, target: direct };
  const outer = scope.file.pipeline.byId.get(id)?.parent;
  if (outer === undefined) throw new Error(`${id} is not in ${scope.file.path}`);
  const { source, target: container } = locate(scope, outer);
  const home = container?.cell.kind === "loop" ? container.children.at(-1)?.inner : container?.scope;
  return { source, target: home?.instances.get(id) };
}

/** The scope of an item or a round, which sees the cells around it. */
export function innerScope(host: Instance, key: Key, lineage: string, extra: Pick<Scope, "names" | "where">): Scope {
  return {
    ...host.scope,
    prefix: `${key}/`,
    lineage: `${lineageOf(host)}${lineage}/`,
    outer: host.scope,
    instances: new Map(),
    names: new Map([...host.scope.names, ...extra.names]),
    where: { ...host.scope.where, ...extra.where },
    watch: undefined,
  };
}

export function lineageOf({ scope, cell }: Instance): string {
  return scope.lineage + cell.id;
}
