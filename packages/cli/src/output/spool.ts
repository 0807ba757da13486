import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";

const IN_MEMORY_BYTES = 2 * 1024 * 1024;
const GATHER_MS = 15;
const GATHERED_BYTES = 32 * 1024;
const READ_BYTES = 256 * 1024;

/**
 * Writes to a stream whose reader may be slow or gone. What it has not taken waits in a nameless file, so that a pager
 * neither fills the memory nor holds up the run, with its timeouts and its cancel.
 */
export class Spool {
  readonly #stream: Writable;
  readonly #folder: string;
  #backlog?: { fd: number; written: number; read: number };
  #gone = false;
  #gathering?: NodeJS.Timeout;

  constructor(stream: Writable, folder: string) {
    this.#stream = stream;
    this.#folder = folder;
    stream.on("error", () => {
      this.#gone = true;
      this.#dropBacklog();
    });
  }

  get gone(): boolean {
    return this.#gone;
  }

  write(chunk: Buffer | string): void {
    if (this.#gone) return;
    if (!this.#backlog && this.#stream.writableLength < IN_MEMORY_BYTES) return this.#writeSoon(chunk);
    try {
      const backlog = (this.#backlog ??= this.#openBacklog());
      writeFileSync(backlog.fd, chunk);
      backlog.written += Buffer.byteLength(chunk);
    } catch (error) {
      this.#gone = true;
      this.#dropBacklog();
      this.#stream.write(`\nlanebook: the rest is only in "lanebook logs": ${(error as Error).message}\n`);
    }
  }

  /** Writes at once when all is quiet. In a burst, small writes are gathered, as each would wake the reader. */
  #writeSoon(chunk: Buffer | string): void {
    const stream = this.#stream;
    stream.write(chunk);
    if (stream.writableLength > GATHERED_BYTES) stream.uncork();
    if (this.#gathering) return;
    stream.cork();
    this.#gathering = setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    this.#stream.uncork();
  }

  #openBacklog(): { fd: number; written: number; read: number } {
    const path = join(this.#folder, `.spool-${process.pid}-${process.hrtime.bigint()}`);
    const fd = openSync(path, "wx+", 0o600);
    unlinkSync(path);
    this.#stream.write("", () => this.#catchUp(Buffer.allocUnsafe(READ_BYTES)));
    return { fd, written: 0, read: 0 };
  }

  #catchUp(buffer: Buffer): void {
    const backlog = this.#backlog;
    if (!backlog || backlog.read === backlog.written) return this.#dropBacklog();
    const length = readSync(backlog.fd, buffer, 0, buffer.length, backlog.read);
    backlog.read += length;
    this.#stream.write(buffer.subarray(0, length), () => setImmediate(() => this.#catchUp(buffer)));
  }

  #dropBacklog(): void {
    if (this.#backlog) closeSync(this.#backlog.fd);
    this.#backlog = undefined;
  }
}
