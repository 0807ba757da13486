import { setTimeout } from "node:timers/promises";
import type { Patience } from "@lanebook/kernel/remote";
import type { Connection, WorkflowService } from "@temporalio/client";

/** gRPC's status codes. */
export const STATUS = { notFound: 5, alreadyExists: 6, permissionDenied: 7, unauthenticated: 16 };
const PASSING = new Set([1, 2, 4, 8, 10, 13, 14]);

/** Longer than the server holds a long poll. */
const DEADLINE_MS = 70_000;
const LONGEST_PAUSE_MS = 2000;

/** The history of a workflow is kept this long if nobody closes it. */
export const LIFETIME = { seconds: (30 * 24 * 3600) as never };

export class ClusterError extends Error {
  override readonly name = "ClusterError";
  readonly status: number | undefined;

  constructor(error: unknown) {
    const { code, details, message } = error as { code?: number; details?: string; message: string };
    super(details || message);
    this.status = code;
  }
}

export const hasStatus = (error: unknown, status: number): error is ClusterError =>
  error instanceof ClusterError && error.status === status;

type Page = Awaited<ReturnType<WorkflowService["getWorkflowExecutionHistory"]>>;
export type HistoryEvent = NonNullable<NonNullable<Page["history"]>["events"]>[number];

/** Calls to the server that outlast an outage. Each must be safe to repeat. */
export class Calls {
  constructor(
    private readonly connection: Connection,
    readonly namespace: string,
    private readonly patience: Patience,
  ) {}

  async make<Reply>(call: (service: WorkflowService) => Promise<Reply>, signal?: AbortSignal): Promise<Reply> {
    const { connection, patience } = this;
    for (let failures = 0; ; failures++) {
      signal?.throwIfAborted();
      // The SDK never removes its listener, so each call gets a signal of its own.
      const own = new AbortController();
      const abort = (): void => own.abort();
      for (const outer of [signal, patience.giveUp]) outer?.addEventListener("abort", abort);
      try {
        const reply = await connection.withAbortSignal(own.signal, () =>
          connection.withDeadline(Date.now() + DEADLINE_MS, () => call(connection.workflowService)),
        );
        if (failures > 0) patience.onOutage?.(false);
        return reply;
      } catch (error) {
        signal?.throwIfAborted();
        const failure = new ClusterError(error);
        if (patience.giveUp.aborted || !PASSING.has(failure.status ?? -1)) throw failure;
        if (failures === 3) patience.onOutage?.(true);
        await setTimeout(Math.min(100 * 2 ** failures, LONGEST_PAUSE_MS));
      } finally {
        for (const outer of [signal, patience.giveUp]) outer?.removeEventListener("abort", abort);
      }
    }
  }

  /** Does nothing if a workflow has ever had this id. */
  async start(request: Parameters<WorkflowService["startWorkflowExecution"]>[0]): Promise<void> {
    const REJECT_DUPLICATE = 3;
    const whole = { ...request, namespace: this.namespace, workflowIdReusePolicy: REJECT_DUPLICATE };
    try {
      await this.make((service) => service.startWorkflowExecution({ ...whole, requestId: request.workflowId }));
    } catch (error) {
      if (!hasStatus(error, STATUS.alreadyExists)) throw error;
    }
  }

  /** False if there is no such workflow. */
  async terminate(workflowId: string): Promise<boolean> {
    const request = {
      namespace: this.namespace,
      workflowExecution: { workflowId },
      reason: "Lanebook is done with it",
    };
    try {
      await this.make((service) => service.terminateWorkflowExecution(request));
      return true;
    } catch (error) {
      if (!hasStatus(error, STATUS.notFound)) throw error;
      return error.message.includes("already completed");
    }
  }

  /** With `signal`, it waits for more until the workflow closes. A workflow that does not exist has no events. */
  async *history(workflowId: string, signal?: AbortSignal): AsyncGenerator<HistoryEvent> {
    const request = { namespace: this.namespace, execution: { workflowId }, waitNewEvent: signal !== undefined };
    let nextPageToken: Uint8Array | undefined;
    do {
      let page: Page;
      try {
        page = await this.make((service) => service.getWorkflowExecutionHistory({ ...request, nextPageToken }), signal);
      } catch (error) {
        if (signal?.aborted || hasStatus(error, STATUS.notFound)) return;
        throw error;
      }
      yield* page.history?.events ?? [];
      nextPageToken = page.nextPageToken;
    } while (nextPageToken?.length);
  }
}
