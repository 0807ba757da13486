import type { Key, Reason } from "../run/result.ts";
import { ancestry, type Ending, failedHard, type Instance, type Link } from "./instance.ts";
import { locate } from "./scopes.ts";

export function linksOf({ cell, scope }: Instance): Link[] {
  return cell.edges.map((edge) => ({ edge, ...locate(scope, edge.from) }));
}

/** The failure that keeps whatever needs this instance from running. */
export function faultOf(instance: Instance | undefined): Key | undefined {
  if (!instance?.ending) return undefined;
  return failedHard(instance) || instance.ending.status === "cancelled" ? instance.key : instance.ending.fault;
}

export function blockedBy(fault: Key): Ending {
  return { status: "blocked", reason: { code: "blocked", message: `blocked by ${fault}`, by: fault }, fault };
}

function faultOn({ source, target }: Link): Key | undefined {
  return faultOf(source) ?? faultOf(target);
}

/** The failure, if any, that stops a cell at one edge. */
function blockAt(link: Link, instance: Instance): Key | undefined {
  switch (link.edge.why) {
    case "order":
    case "needs":
      return link.edge.on === "success" ? faultOn(link) : undefined;
    case "approval":
    case "handler":
      // Handlers take turns, and a clean-up runs even if the one above it has failed.
      if (instance.cell.handler) return undefined;
      // A handler that was not needed holds nothing back, whatever went wrong before it.
      return link.source.cell.handler && link.source.ending?.status === "skipped" ? undefined : faultOn(link);
    case "reference":
    case "final":
      return isHandling(instance) || link.source.ending?.status === "skipped" ? undefined : faultOn(link);
  }
}

export function isHandling(instance: Instance): boolean {
  return [...ancestry(instance)].some(({ cell }) => cell.handler);
}

/** What the failure edges of a handler lead from. */
export function handledBy({ links }: Instance): Instance[] {
  return links.filter(({ edge }) => edge.on === "failure").map(({ source, target }) => target ?? source);
}

/**
 * How a cell ends if its edges do not let it run. `named` is a cell that was asked for by name, so that a handler need
 * not wait for a failure.
 */
export function refusalByEdges(instance: Instance, named: boolean): Ending | undefined {
  const handled = handledBy(instance);
  if (handled.length > 0 && !named && !handled.some(({ ending }) => ending?.status === "failed")) {
    const reason: Reason = { code: "not-needed", message: `${handled.map(({ key }) => key).join(", ")} did not fail` };
    // It passes on a failure further up, which would otherwise slip past as a skip.
    const fault = instance.links.map(faultOn).find((key) => key !== undefined);
    return { status: "skipped", reason, fault };
  }
  for (const link of instance.links) {
    const fault = blockAt(link, instance);
    if (fault !== undefined) return blockedBy(fault);
  }
  return undefined;
}
