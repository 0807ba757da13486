import { appendFileSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Answer } from "@lanebook/engine";
import { Outbox, receive } from "../channel.ts";
import type { Cluster, Offer } from "../cluster.ts";
import type { Assignment, FromWorker, Greeting, ToWorker } from "../messages.ts";
import { newKeyPair, sharedKey } from "../sealing.ts";
import { execute, type Execution, incomingFile, incomingPack } from "./execution.ts";

/** A kernel that died before it sent the task never will, and its job must not hold a slot. */
const KERNEL_SILENCE_MS = 60_000;

export interface Workplace extends Pick<Execution, "name" | "home" | "cwd" | "checkouts"> {
  cluster: Cluster;
  id: string;
  attempts: string;
  /** The worker is told to end now. */
  quit: AbortSignal;
  say(line: string): void;
}

/** Takes one attempt from its greeting to its report. `lost` aborts when Temporal has given it up. */
export async function doJob(place: Workplace, offer: Offer & { type: "attempt" }, lost: AbortSignal): Promise<void> {
  const { cluster, name, quit, say } = place;
  const job = cluster.job(offer.id, { giveUp: lost });
  const { publicKey, privateKey } = newKeyPair();
  const key = sharedKey(privateKey, offer.publicKey);
  const outbox = new Outbox<FromWorker>(job.fromWorker, key);
  const scratch = mkdtempSync(join(place.attempts, "attempt-"));
  const stop = new AbortController();
  const halt = (): void => stop.abort();
  const silence = setTimeout(halt, KERNEL_SILENCE_MS);
  const questions: ((answer: Answer) => void)[] = [];
  for (const signal of [lost, quit]) signal.addEventListener("abort", halt);

  /** Resolves when the task has come. It listens on, and stops the attempt when the mailbox closes. */
  function listen(): Promise<Assignment | undefined> {
    return new Promise((resolve, reject) => {
      const read = async (): Promise<void> => {
        for await (const { message, bytes } of receive<ToWorker>(job.toWorker.follow(stop.signal), key)) {
          silence.refresh();
          if (message.type === "start") resolve(message.assignment);
          else if (message.type === "answer") questions[message.question]?.(message.answer);
          else if (message.type === "pack") appendFileSync(incomingPack(scratch), bytes);
          else appendFileSync(incomingFile(scratch, message.name), bytes);
        }
      };
      void read()
        .then(() => resolve(undefined), reject)
        .finally(halt);
    });
  }

  try {
    const greeting: Greeting = { worker: place.id, name, publicKey };
    await job.fromWorker.post(Buffer.from(JSON.stringify(greeting)));
    const assignment = await listen();
    clearTimeout(silence);
    if (!assignment) return;
    const title = `${assignment.run} ${assignment.task.key}`;
    say(`${title} started`);
    const ask: Execution["ask"] = (question) =>
      new Promise((resolve) => outbox.send({ type: "question", id: questions.push(resolve) - 1, question }));
    const report = await execute({ ...place, assignment, scratch, outbox, stop, ask });
    if (report.outcome.status === "stopped" && (quit.aborted || lost.aborted)) {
      const message = `its worker ${name} ${quit.aborted ? "was shut down" : "lost touch with Temporal"} while it ran`;
      report.outcome = { status: "interrupted", reason: { code: "worker-lost", message } };
    }
    say(`${title} ${report.outcome.status}`);
    outbox.send({ type: "report", report });
    await outbox.flush();
  } finally {
    halt();
    clearTimeout(silence);
    quit.removeEventListener("abort", halt);
    await rm(scratch, { recursive: true, force: true });
  }
}
