import type { Refusal } from "@lanebook/kernel";
import type { Cluster, Transport } from "@lanebook/kernel/remote";
import { Connection, defaultPayloadConverter } from "@temporalio/client";
import { type ClientConnectConfig, loadClientConnectConfig } from "@temporalio/envconfig";
import { Calls, ClusterError, LIFETIME, STATUS } from "./calls.ts";
import { HistoryMailbox } from "./mailbox.ts";
import { queueName, WORKFLOW_QUEUE } from "./queues.ts";
import type { Order } from "./workflow.ts";

export const protocol: Transport["protocol"] = 1;

const CONNECT_MS = 10_000;
/** A worker asks again each minute, and the server lists it for five. */
const POLL_MS = 75_000;
const ACTIVITY_QUEUE = 2;
const HEARTBEAT_TIMEOUT = 4;

function refusal(code: string, message: string, fix: string): Refusal {
  return { problems: [{ severity: "error", code, message, fix }] };
}

export async function connect(): Promise<Cluster | Refusal> {
  let config: ClientConnectConfig;
  let connection: Connection;
  try {
    config = loadClientConnectConfig();
    config.connectionOptions.address ||= "localhost:7233";
    connection = Connection.lazy({ ...config.connectionOptions, interceptors: [] });
  } catch (error) {
    const fix = "Check the TEMPORAL_ variables and the profile in temporal.toml.";
    return refusal("temporal-settings", `Temporal's settings cannot be used: ${(error as Error).message}`, fix);
  }
  const { address } = config.connectionOptions;
  const namespace = config.namespace || "default";
  try {
    await connection.withDeadline(Date.now() + CONNECT_MS, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
  } catch (error) {
    await connection.close();
    return explain(new ClusterError(error), address, namespace);
  }
  return clusterOn(connection, config, address, namespace);
}

function explain({ status, message }: ClusterError, address: string, namespace: string): Refusal {
  if (status === STATUS.notFound) {
    const fix = "Set TEMPORAL_NAMESPACE, or make it with `temporal operator namespace create`.";
    return refusal("temporal-namespace", `Temporal at ${address} has no namespace "${namespace}"`, fix);
  }
  if (status === STATUS.unauthenticated || status === STATUS.permissionDenied) {
    const fix = "Set TEMPORAL_API_KEY, or the TEMPORAL_TLS_ variables for a client certificate.";
    return refusal("temporal-denied", `Temporal at ${address} refused the connection: ${message}`, fix);
  }
  const cause = message.replace(/^No connection established\. Last error: (Error: )?|\.? Resolution note:.*/gs, "");
  if (/certificate|SSL routines/.test(cause)) {
    const fix = "Check TEMPORAL_TLS, TEMPORAL_TLS_SERVER_CA_CERT_PATH and the client certificate. See docs/remote.md.";
    const said = /SSL routines:[^:]*:([^:]+)/.exec(cause)?.[1] ?? cause.trim();
    return refusal("temporal-tls", `TLS with Temporal at ${address} failed (${said})`, fix);
  }
  const fix = "Start one with `temporal server start-dev`, or set TEMPORAL_ADDRESS to yours. See docs/remote.md.";
  return refusal("temporal-unreachable", `no Temporal server answers at ${address} (${cause.trim()})`, fix);
}

function clusterOn(connection: Connection, config: ClientConnectConfig, address: string, namespace: string): Cluster {
  return {
    address,
    namespace,
    job(id, patience) {
      const calls = new Calls(connection, namespace, patience);
      const workflowId = `lanebook/${id}`;
      return {
        offer(queue, offer) {
          const order: Order = { taskQueue: queueName(queue), direct: "worker" in queue, offer };
          return calls.start({
            workflowId,
            workflowType: { name: "lanebookJob" },
            taskQueue: { name: WORKFLOW_QUEUE },
            input: { payloads: [defaultPayloadConverter.toPayload(order)] },
            workflowExecutionTimeout: LIFETIME,
          });
        },
        ended: (signal) => endOf(calls, workflowId, signal),
        withdraw: async () => void (await calls.terminate(workflowId)),
        toWorker: new HistoryMailbox(calls, `${workflowId}/in`),
        fromWorker: new HistoryMailbox(calls, `${workflowId}/out`),
      };
    },
    async isServed(queue) {
      const request = { namespace, taskQueue: { name: queueName(queue) }, taskQueueType: ACTIVITY_QUEUE };
      const { pollers } = await connection.workflowService.describeTaskQueue(request);
      return pollers.some(({ lastAccessTime }) => Number(lastAccessTime?.seconds) * 1000 > Date.now() - POLL_MS);
    },
    serve: async (service) => (await import("./worker.ts")).serve(config.connectionOptions, namespace, service),
    close: () => connection.close(),
  };
}

/** The server records an activity's end by itself, whereas the workflow's needs a worker that is still alive. */
async function endOf(calls: Calls, workflowId: string, signal: AbortSignal): Promise<string | undefined> {
  let seen = false;
  for await (const event of calls.history(workflowId, signal)) {
    seen = true;
    const { activityTaskTimedOutEventAttributes: timedOut, activityTaskFailedEventAttributes: failed } = event;
    if (event.activityTaskCompletedEventAttributes) return undefined;
    if (failed) return failed.failure?.message || "it failed";
    if (timedOut)
      return timedOut.failure?.timeoutFailureInfo?.timeoutType === HEARTBEAT_TIMEOUT
        ? "it stopped answering"
        : "it did not answer in time";
  }
  return seen ? "its workflow was ended in Temporal" : "Temporal no longer has its workflow";
}
