import { formatSome } from "@lanebook/engine";
import type { WorkflowGraph } from "./model.ts";

/** Names on each lane the remote workers that ran its cells. */
export function withWorkers(graph: WorkflowGraph): WorkflowGraph {
  const remote = graph.nodes.filter(({ worker }) => worker !== undefined);
  const byLane = Map.groupBy(remote, ({ lane }) => lane);
  const lanes = graph.lanes.map((lane) => {
    const workers = byLane.get(lane.id)?.flatMap(({ worker }) => worker ?? []);
    return workers ? { ...lane, worker: formatSome([...new Set(workers)]) } : lane;
  });
  return { ...graph, lanes };
}
