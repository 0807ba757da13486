import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../../project/refusal.ts";
import type { Refusal } from "../../runs/requests.ts";
import { tryLockFile } from "../../store/file-lock.ts";
import { ensureHome, ensurePrivateFolder } from "../../store/home.ts";
import { connectCluster, type Offer, PROTOCOL } from "../cluster.ts";
import { Checkouts } from "./checkouts.ts";
import { doJob, type Workplace } from "./job.ts";

/** Jobs that must run on this worker are taken at once and wait here, so that their kernel knows that it is alive. */
const DIRECT_JOBS = 1000;
const SWEEP_MS = 3600_000;

export interface WorkerOptions {
  labels: string[];
  name: string;
  concurrency: number;
  home: string;
  cwd: string;
  say(line: string): void;
}

export interface RunningWorker {
  address: string;
  namespace: string;
  folder: string;
  /** Takes no more cells, and ends once those that it has are done. */
  drain(): void;
  /** Stops those too. They end as interrupted. */
  quit(): void;
  done: Promise<void>;
}

export async function startWorker(options: WorkerOptions): Promise<RunningWorker | Refusal> {
  const { labels, name, concurrency, say } = options;
  if (!/^\w[\w.@-]{0,99}$/.test(name))
    return refusal("usage", `"${name}" cannot name a worker`, "Use letters, digits, dots and hyphens in --name.");
  if (labels.some((label) => label.trim() === "")) return refusal("usage", "a label is empty", "Give --label a word.");
  const home = ensureHome(options.home);
  const folder = ensurePrivateFolder(join(home, "workers", name));
  const unlock = tryLockFile(join(folder, "lock"));
  if (!unlock) {
    const fix = "Give this one another --name, or give one worker several --label flags.";
    return refusal("worker-running", `a worker named ${name} is already running on this machine`, fix);
  }
  const cluster = await connectCluster();
  if ("problems" in cluster) return (unlock(), cluster);

  // The id belongs to the checkouts, so a worker that starts again gets the lanes that it had.
  const idFile = join(folder, "id");
  if (!existsSync(idFile)) writeFileSync(idFile, randomUUID());
  const id = readFileSync(idFile, "utf8");
  rmSync(join(folder, "attempts"), { recursive: true, force: true });
  const attempts = ensurePrivateFolder(join(folder, "attempts"));
  const checkouts = new Checkouts(folder);
  const quit = new AbortController();
  setMaxListeners(0, quit.signal);
  const place: Workplace = { ...options, home, cluster, id, attempts, checkouts, quit: quit.signal };
  const inTurn = limitTo(concurrency);
  let draining = false;

  async function take(offer: Offer, lost: AbortSignal): Promise<void> {
    if (offer.protocol !== PROTOCOL) throw new Error(`the worker ${name} has another version of Lanebook`);
    if (offer.type === "release") return checkouts.release(offer.checkouts);
    if (!labels.includes(offer.label)) throw new Error(`the worker ${name} no longer has the label ${offer.label}`);
    try {
      await inTurn(async () => draining || lost.aborted || doJob(place, offer, lost));
    } catch (error) {
      say(`${offer.id} was given up: ${(error as Error).message}`);
      throw error;
    }
  }

  const { stop, done } = await cluster.serve({
    name,
    queues: [...[...new Set(labels)].map((label) => ({ label })), { worker: id }],
    slots: (queue) => ("label" in queue ? concurrency : DIRECT_JOBS),
    take,
  });
  const sweep = (): unknown => checkouts.removeUnused().catch((error: Error) => say(error.message));
  const sweeping = setInterval(sweep, SWEEP_MS);
  sweep();
  const drain = (): void => {
    draining = true;
    stop();
  };
  return {
    address: cluster.address,
    namespace: cluster.namespace,
    folder,
    drain,
    quit: () => (drain(), quit.abort()),
    done: done.finally(async () => {
      clearInterval(sweeping);
      await cluster.close();
      unlock();
    }),
  };
}

function limitTo(slots: number): (work: () => Promise<unknown>) => Promise<void> {
  const waiting: (() => void)[] = [];
  return async (work) => {
    if (slots-- <= 0) await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      await work();
    } finally {
      slots++;
      waiting.shift()?.();
    }
  };
}
