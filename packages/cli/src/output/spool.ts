import { closeSync, openSync, readSync, unlinkSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { printError } from "./streams.ts";

const GATHER_MS = 15;
const GATHERED_BYTES = 32 * 1024;
/** How long the process may stand still for a reader, each time. */
const PATIENCE_MS = 20;
const READ_BYTES = 256 * 1024;
const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));

interface Backlog {
  fd: number;
  written: number;
  read: number;
  buffer: Buffer;
}

/**
 * Writes to a descriptor whose reader may be slow or gone. What it has not taken waits in a nameless file, so that a
 * pager neither fills the memory nor stops the run, with its timeouts and its cancel.
 */
export class Spool {
  readonly #fd: number;
  readonly #folder: string;
  #gathered: Buffer[] = [];
  #gatheredBytes = 0;
  #gathering?: NodeJS.Timeout;
  #backlog?: Backlog;
  #gone = false;

  /** `stream` is stdout or stderr, which Node has made non-blocking if it is a pipe. */
  constructor(stream: NodeJS.WriteStream, folder: string) {
    this.#fd = (stream as typeof process.stdout).fd;
    this.#folder = folder;
  }

  get gone(): boolean {
    return this.#gone;
  }

  /** Writes at once when all is quiet. In a burst, small writes are gathered, as each would wake the reader. */
  write(chunk: Buffer | string): void {
    const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    this.#gathered.push(bytes);
    this.#gatheredBytes += bytes.length;
    if (!this.#gathering || this.#gatheredBytes > GATHERED_BYTES) this.#sendGathered();
    this.#gathering ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    this.#sendGathered();
  }

  #sendGathered(): void {
    const [first, second] = this.#gathered;
    const bytes = second ? Buffer.concat(this.#gathered) : first;
    this.#gathered = [];
    this.#gatheredBytes = 0;
    if (!bytes || this.#gone) return;
    const rest = this.#backlog ? bytes : bytes.subarray(this.#offer(bytes, Date.now() + PATIENCE_MS));
    if (rest.length === 0 || this.#gone) return;
    try {
      const backlog = (this.#backlog ??= this.#openBacklog());
      writeFileSync(backlog.fd, rest);
      backlog.written += rest.length;
    } catch (error) {
      this.#gone = true;
      printError(`\nThe rest of the output is only in "lanebook logs": ${(error as Error).message}`);
    }
  }

  /** How many bytes the reader took by the deadline. A short wait for a quick reader saves a copy through the disk. */
  #offer(bytes: Buffer, deadline: number): number {
    let taken = 0;
    while (taken < bytes.length) {
      try {
        taken += writeSync(this.#fd, bytes, taken);
      } catch (error) {
        this.#gone = (error as NodeJS.ErrnoException).code !== "EAGAIN";
        if (this.#gone || Date.now() >= deadline) break;
        Atomics.wait(NEVER_SET, 0, 0, 0.1);
      }
    }
    return taken;
  }

  #openBacklog(): Backlog {
    const path = join(this.#folder, `.spool-${process.pid}-${process.hrtime.bigint()}`);
    const backlog = { fd: openSync(path, "wx+", 0o600), written: 0, read: 0, buffer: Buffer.allocUnsafe(READ_BYTES) };
    unlinkSync(path);
    setTimeout(() => this.#catchUp(backlog), 1);
    return backlog;
  }

  #catchUp(backlog: Backlog): void {
    const deadline = Date.now() + PATIENCE_MS;
    const before = backlog.read;
    while (!this.#gone && backlog.read < backlog.written) {
      const length = readSync(backlog.fd, backlog.buffer, 0, READ_BYTES, backlog.read);
      // Only a reader that has just taken something is worth waiting for.
      backlog.read += this.#offer(backlog.buffer.subarray(0, length), backlog.read > before ? deadline : 0);
      const stalled = backlog.read === before;
      if (stalled || Date.now() >= deadline) return void setTimeout(() => this.#catchUp(backlog), stalled ? 10 : 1);
    }
    closeSync(backlog.fd);
    this.#backlog = undefined;
  }
}
