import { join } from "node:path";
import type { Cluster, Offer, Service } from "@lanebook/kernel/remote";
import { Context } from "@temporalio/activity";
import type { ClientConnectConfig } from "@temporalio/envconfig";
import { DefaultLogger, makeTelemetryFilterString, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { queueName, WORKFLOW_QUEUE } from "./queues.ts";

const HEARTBEAT_MS = 1000;

export async function serve(
  options: ClientConnectConfig["connectionOptions"],
  namespace: string,
  service: Service,
): ReturnType<Cluster["serve"]> {
  Runtime.install({
    logger: new DefaultLogger("ERROR"),
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: makeTelemetryFilterString({ core: "ERROR", other: "ERROR" }) } },
  });
  const connection = await NativeConnection.connect(options);
  const shared = { connection, namespace, identity: service.name };

  async function take(offer: Offer): Promise<void> {
    const activity = Context.current();
    const beating = setInterval(() => activity.heartbeat(), HEARTBEAT_MS);
    try {
      await service.take(offer, activity.cancellationSignal);
    } finally {
      clearInterval(beating);
    }
  }

  const workers = await Promise.all([
    Worker.create({
      ...shared,
      taskQueue: WORKFLOW_QUEUE,
      workflowBundle: { codePath: join(import.meta.dirname, "workflow.js") },
      // A cached workflow would wait for the worker that has it, even a dead one.
      maxCachedWorkflows: 0,
    }),
    ...service.queues.map((queue) =>
      Worker.create({
        ...shared,
        taskQueue: queueName(queue),
        activities: { take },
        maxConcurrentActivityTaskExecutions: service.slots(queue),
        maxHeartbeatThrottleInterval: HEARTBEAT_MS,
        shutdownGraceTime: "20 days",
      }),
    ),
  ]);
  const stop = (): void => workers.forEach((worker) => worker.getState() === "RUNNING" && worker.shutdown());
  const runs = workers.map((worker) => worker.run().finally(stop));
  const done = Promise.allSettled(runs).then(async () => {
    await connection.close();
    await Promise.all(runs);
  });
  return { stop, done };
}
