import { closeSync, constants, openSync, readSync } from "node:fs";
import { Socket } from "node:net";

const scratch = Buffer.allocUnsafe(64 * 1024);
/** Enough to empty the largest pipe. A writer that keeps up with more than this is not waited for. */
const DRAIN_READS = 32;

const POLL_MS = 15;
/** After a read this long, the writer was probably held up by a full pipe, and more is about to follow. */
const BURST_BYTES = 4096;
const BURST_MS = 2;

/**
 * The reading end of a named pipe. Node's own pipes are sockets, on which `echo >/dev/stderr` fails. We hold a writing
 * end too, so that the pipe never reads as ended and can serve one cell after another.
 */
export class Fifo {
  readonly path: string;
  /** Settles once the pipe has been left to its writers and the last of them has gone. */
  readonly ended: Promise<void>;
  onData: (chunk: Buffer) => void = () => {};
  #reader: number;
  #writer: number | undefined;
  #socket: Socket;

  /**
   * macOS tells a reader of a named pipe about a write only once all of it is in, so one of over 8 KB would wait for
   * ever, and never tells of the pipe's end. There, the pipe is `polled`.
   */
  constructor(path: string, polled = process.platform === "darwin") {
    this.path = path;
    this.#reader = this.#open(constants.O_RDONLY);
    this.#writer = this.#open(constants.O_WRONLY);
    // With `onread` the socket buffers nothing, so `drain` cannot overtake it.
    const callback = (length: number): boolean => {
      this.#deliver(length);
      return true;
    };
    const onread = { buffer: scratch, callback };
    this.#socket = new Socket({ fd: this.#reader, readable: true, writable: false, onread });
    this.#socket.on("error", () => {}).unref();
    this.ended = new Promise((resolve) => this.#socket.once("close", resolve));
    if (!polled) return;
    this.#socket.pause();
    this.#poll(0);
  }

  #poll(eagerUntil: number): void {
    if (this.#socket.destroyed) return;
    const length = this.#read();
    if (length === 0) return void this.#socket.destroy();
    if (length > 0) this.#deliver(length);
    const until = length >= BURST_BYTES ? performance.now() + BURST_MS : eagerUntil;
    if (performance.now() < until) setImmediate(() => this.#poll(until));
    else setTimeout(() => this.#poll(0), POLL_MS).unref();
  }

  #open(mode: number): number {
    return openSync(this.path, mode | constants.O_NONBLOCK);
  }

  #deliver(length: number): void {
    this.onData(Buffer.from(scratch.subarray(0, length)));
  }

  /** Leaves the pipe to its other writers. It closes when the last of them does. */
  letGo(): void {
    if (this.#writer !== undefined) closeSync(this.#writer);
    this.#writer = undefined;
  }

  /** Delivers all that has been written so far. True if no process has the pipe open for writing. */
  drain(): boolean {
    for (let reads = 0; reads < DRAIN_READS; reads++) {
      if (this.#socket.destroyed) return true;
      const length = this.#read();
      if (length <= 0) return length === 0;
      this.#deliver(length);
    }
    return false;
  }

  #read(): number {
    try {
      return readSync(this.#reader, scratch);
    } catch {
      return -1;
    }
  }

  /** Delivers what a cell has left in the pipe. True if the pipe is fit for the next: no child of it holds it. */
  finish(): boolean {
    this.letGo();
    if (!this.drain() || this.#socket.destroyed) return false;
    try {
      this.#writer = this.#open(constants.O_WRONLY);
      return true;
    } catch {
      // Something has cleared the temporary folder.
      return false;
    }
  }

  /** Another reading end, for a process that takes over from us. The caller closes it. */
  share(): number {
    return this.#open(constants.O_RDONLY);
  }

  close(): void {
    this.letGo();
    this.drain();
    this.#socket.destroy();
  }
}
