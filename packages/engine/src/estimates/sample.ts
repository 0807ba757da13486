import type { InstanceState } from "../run/state.ts";

/** What the whole list would cost, going by the sample that an `each` with a `limit` has finished. */
export function projectedCostUsd({ items, status, costUsd, costIncomplete }: InstanceState): number | undefined {
  if (!items || items.taken === items.listed || status !== "succeeded" || costIncomplete || costUsd === 0)
    return undefined;
  return (costUsd / items.taken) * items.listed;
}
