import type { Queue } from "@lanebook/kernel/remote";

/** Every worker runs the workflows, whatever its labels. */
export const WORKFLOW_QUEUE = "lanebook/workflows";

export function queueName(queue: Queue): string {
  return "label" in queue ? `lanebook/label/${queue.label}` : `lanebook/worker/${queue.worker}`;
}
