import type { Offer } from "@lanebook/kernel/remote";
import { proxyActivities } from "@temporalio/workflow";

export interface Order {
  taskQueue: string;
  /** It is meant for one worker, which is gone if it does not take it at once. */
  direct: boolean;
  offer: Offer;
}

/** Hands one job to one worker, once. Retries are the kernel's to decide. */
export function lanebookJob({ taskQueue, direct, offer }: Order): Promise<void> {
  const { take } = proxyActivities<{ take(offer: Offer): Promise<void> }>({
    taskQueue,
    retry: { maximumAttempts: 1 },
    heartbeatTimeout: "10 seconds",
    scheduleToStartTimeout: direct ? "10 seconds" : undefined,
    startToCloseTimeout: "30 days",
  });
  return take(offer);
}
