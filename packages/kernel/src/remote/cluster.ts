import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { refusal } from "../project/refusal.ts";
import type { Refusal } from "../runs/requests.ts";

/** Changes with anything that the kernel, the package and a worker say to each other. */
export const PROTOCOL = 1;

/** The workers with a label, or one worker by its id. */
export type Queue = { label: string } | { worker: string };

/** All that Temporal can read of a job. */
export type Offer = { protocol: number } & (
  | { type: "attempt"; id: string; label: string; publicKey: string }
  | { type: "release"; checkouts: string }
);

/** A durable stream of any length, with one writer. */
export interface Mailbox {
  /** Does nothing if it is open. */
  open(): Promise<void>;
  /** At most `LONGEST_POST_BYTES`, and one at a time. Rejects once the mailbox is closed. */
  post(bytes: Buffer): Promise<void>;
  /** Every post from the first, as they come. It ends once the mailbox is closed, or on `signal`. */
  follow(signal: AbortSignal): AsyncIterable<Buffer>;
  /** Every post so far. A writer that takes over from another reads them all, to find the end. */
  review(): AsyncIterable<Buffer>;
  close(): Promise<void>;
}

export const LONGEST_POST_BYTES = 500_000;

export interface Service {
  queues: Queue[];
  name: string;
  /** How many jobs it takes from each queue. */
  slots(queue: Queue): number;
  /** `signal` aborts when Temporal has given the job up. */
  take(offer: Offer, signal: AbortSignal): Promise<void>;
}

/** How a job's calls bear an outage: they go on trying until `giveUp` aborts, and then reject. */
export interface Patience {
  giveUp: AbortSignal;
  onOutage?(out: boolean): void;
}

/** A connection to Temporal. Whatever the server refuses is thrown as an error named `ClusterError`. */
export interface Cluster {
  address: string;
  namespace: string;
  job(
    id: string,
    patience: Patience,
  ): {
    offer(queue: Queue, offer: Offer): Promise<void>;
    /** Resolves once no worker has it or will take it, with the cause unless it was completed. */
    ended(signal: AbortSignal): Promise<string | undefined>;
    withdraw(): Promise<void>;
    toWorker: Mailbox;
    fromWorker: Mailbox;
  };
  /** Whether a worker has asked for such work in the last minute or so. */
  isServed(queue: Queue): Promise<boolean>;
  /** `stop` takes no more jobs, and `done` settles once those in hand have ended. */
  serve(service: Service): Promise<{ stop(): void; done: Promise<void> }>;
  close(): Promise<void>;
}

export const isClusterError = (error: unknown): error is Error => (error as Error).name === "ClusterError";

/** What `@lanebook/temporal` exports. It holds all that needs Temporal's SDK, and nothing else. */
export interface Transport {
  protocol: typeof PROTOCOL;
  connect(): Promise<Cluster | Refusal>;
}

const INSTALL =
  "In a clone of Lanebook, run `npm run temporal`. For an installed Lanebook, then run `npm install -g --install-links ./packages/temporal`. See docs/remote.md.";

/** The package is in the clone that this build came from, or installed beside it. */
function loadTransport(): Transport | undefined {
  const require = createRequire(join(import.meta.dirname, "main.cjs"));
  const inClone = join(import.meta.dirname, "../../packages/temporal/dist/index.cjs");
  try {
    return require(existsSync(inClone) ? inClone : "@lanebook/temporal") as Transport;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "MODULE_NOT_FOUND") return undefined;
    throw error;
  }
}

export async function connectCluster(): Promise<Cluster | Refusal> {
  const transport = loadTransport();
  if (!transport)
    return refusal("temporal-missing", "workers need Lanebook's Temporal package, which is not installed", INSTALL);
  if (transport.protocol !== PROTOCOL)
    return refusal("temporal-missing", "Lanebook's Temporal package is from another version of Lanebook", INSTALL);
  return transport.connect();
}
