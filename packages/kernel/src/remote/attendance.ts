import { appendFileSync } from "node:fs";
import type { Question } from "@lanebook/engine";
import type { AttemptContext } from "../runners/runner.ts";
import { Outbox, receive } from "./channel.ts";
import type { Cluster, Queue } from "./cluster.ts";
import type { FromWorker, Greeting, Report, ToWorker } from "./messages.ts";
import { sharedKey } from "./sealing.ts";
import type { Ticket } from "./tickets.ts";

/** A worker that is free takes a job well within this. */
const HELD_AFTER_MS = 1500;
/** How long a stop waits for a server that says nothing. */
const STOP_PATIENCE_MS = 20_000;

export type Ending =
  | { type: "reported"; report: Report; worker: Greeting }
  /** No worker got the whole task, so nothing has run. */
  | { type: "unstarted"; cause?: string }
  | { type: "lost"; cause: string; worker: Greeting }
  /** It goes on waiting on its worker, with a question that nobody here can answer. */
  | { type: "asking" };

export interface Attendance {
  cluster: Cluster;
  ticket: Ticket;
  context: Pick<AttemptContext, "signal" | "write" | "emit" | "ask">;
  /** Where to put the git objects that come back. */
  pack?: string;
  /** To send a new job. Without it, the ticket's job is out already, and is followed from its beginning. */
  dispatch?: { queue: Queue; label: string; publicKey: string; protocol: number; send(out: Outbox<ToWorker>): void };
  /** The job that was out already had started. Called before anything that it said is passed on. */
  onFound?(): void;
}

/** Follows one job to its end, passing on all that its worker says. Throws a `ClusterError` if Temporal refuses. */
export async function attend(attendance: Attendance): Promise<Ending> {
  const { cluster, ticket, context, dispatch } = attendance;
  const over = new AbortController();
  const giveUp = new AbortController();
  let held: string | undefined;
  let greeted = false;
  let waiting: string | undefined;
  let failure: unknown;
  let deadline: NodeJS.Timeout | undefined;

  function hold(message: string | undefined): void {
    if (message !== held && !over.signal.aborted) context.emit({ type: "held", message: (held = message) });
  }
  function fail(error: unknown): void {
    if (over.signal.aborted) return;
    failure = error;
    over.abort();
  }
  const job = cluster.job(ticket.job, {
    giveUp: giveUp.signal,
    onOutage: (out) => hold(out ? `Temporal at ${cluster.address} does not answer` : waiting),
  });
  function stop(): void {
    deadline = setTimeout(() => giveUp.abort(), STOP_PATIENCE_MS);
    if (dispatch && !greeted) over.abort();
    else job.toWorker.close().catch(fail);
  }
  async function explainWait({ label }: { label: string }): Promise<void> {
    const served = await cluster.isServed({ label }).catch(() => true);
    const cure = `start one with \`lanebook worker --label ${label}\``;
    if (!greeted)
      hold(
        (waiting = served
          ? `no worker with the label ${label} is free yet`
          : `no worker has the label ${label}; ${cure}`),
      );
  }

  async function follow(): Promise<Ending> {
    const sent: Buffer[] = [];
    if (dispatch) {
      const { queue, label, publicKey, protocol } = dispatch;
      await Promise.all([job.toWorker.open(), job.fromWorker.open()]);
      await job.offer(queue, { type: "attempt", protocol, id: ticket.job, label, publicKey });
    } else {
      for await (const post of job.toWorker.review()) sent.push(post);
      if (sent.length === 0) return { type: "unstarted" };
    }
    // Closing the mailbox lets its reader come to an end, and shuts out a worker that was given up for dead.
    let cause: string | undefined;
    job
      .ended(over.signal)
      .then((why) => (over.signal.aborted ? undefined : ((cause = why), job.fromWorker.close())))
      .catch(fail);

    const posts = job.fromWorker.follow(over.signal)[Symbol.asyncIterator]();
    const first = await posts.next();
    if (first.done || over.signal.aborted) return { type: "unstarted", cause };
    const worker = JSON.parse(first.value.toString()) as Greeting;
    const key = sharedKey(ticket.privateKey, worker.publicKey);
    const outbox = new Outbox<ToWorker>(job.toWorker, key);
    const flush = (): unknown => outbox.flush().catch((error: unknown) => context.signal.aborted || fail(error));
    const answered = new Set<number>();
    greeted = true;
    hold((waiting = undefined));
    if (dispatch) {
      dispatch.send(outbox);
      flush();
    } else {
      let started = false;
      for await (const { message } of receive<ToWorker>(sent.splice(0), key)) {
        started ||= message.type === "start";
        if (message.type === "answer") answered.add(message.question);
      }
      if (!started) return { type: "unstarted" };
      attendance.onFound?.();
    }
    context.emit({ type: "worker", name: worker.name });

    const ask = (id: number, question: Question): unknown =>
      context.ask?.(question).then((answer) => {
        outbox.send({ type: "answer", question: id, answer });
        flush();
      });
    for await (const { message, bytes } of receive<FromWorker>({ [Symbol.asyncIterator]: () => posts }, key)) {
      deadline?.refresh();
      if (message.type === "report") return { type: "reported", report: message.report, worker };
      if (message.type === "log") context.write(message.stream, bytes);
      else if (message.type === "progress") context.emit(message.progress);
      else if (message.type === "pack") {
        if (attendance.pack) appendFileSync(attendance.pack, bytes, { mode: 0o600 });
      } else if (answered.has(message.id) || context.signal.aborted) continue;
      else if (context.ask) ask(message.id, message.question);
      else return { type: "asking" };
    }
    return { type: "lost", cause: cause ?? "it gave no result", worker };
  }

  if (context.signal.aborted) stop();
  else context.signal.addEventListener("abort", stop, { once: true });
  const slow = dispatch && setTimeout(() => void (greeted || explainWait(dispatch)), HELD_AFTER_MS);
  try {
    const ending = await follow();
    if (failure) throw failure;
    return ending;
  } finally {
    over.abort();
    giveUp.abort();
    clearTimeout(slow);
    clearTimeout(deadline);
    context.signal.removeEventListener("abort", stop);
  }
}
