import { StringDecoder } from "node:string_decoder";
import type { InstanceState, Stamp } from "@lanebook/engine";
import { logPath, readLogRange } from "@lanebook/kernel";
import { inertLine, settledLines } from "../output/inert.ts";
import { printPiece, toJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";
import { LineBuffer } from "./lines.ts";

export interface Log {
  instance: InstanceState;
  attempt: number;
  stamp: Stamp;
}

const PIECE_BYTES = 256 * 1024;

/** Writes what is new in each log: byte for byte to a pipe, and with nothing but colours left in for a terminal. */
export class LogWriter {
  readerGone = false;
  readonly #home: string;
  readonly #offsets = new Map<Stamp, number>();
  readonly #lines = new LineBuffer();
  readonly #style = styleFor(process.stdout);
  #current?: Stamp;
  #midLine = false;

  constructor(home: string) {
    this.#home = home;
  }

  async write({ instance, attempt, stamp }: Log, withHeading: boolean): Promise<void> {
    while (!this.readerGone) {
      const offset = this.#offsets.get(stamp) ?? 0;
      const piece = readLogRange(this.#home, stamp, offset, offset + PIECE_BYTES);
      if (piece.length === 0) return;
      this.#offsets.set(stamp, offset + piece.length);
      if (withHeading && this.#current !== stamp) {
        const heading = `==> ${inertLine(instance.key)}${attempt > 1 ? `, attempt ${attempt}` : ""} <==\n`;
        await this.#put(Buffer.from(this.#midLine ? `\n${heading}` : heading));
      }
      this.#current = stamp;
      await this.#put(piece);
    }
  }

  async end(): Promise<void> {
    if (process.stdout.isTTY && this.#midLine) await this.#put(Buffer.from("\n"));
  }

  async #put(bytes: Buffer): Promise<void> {
    this.#midLine = bytes.at(-1) !== 0x0a;
    const shown = process.stdout.isTTY ? settledLines(this.#lines.take(bytes).toString(), this.#style.coloured) : bytes;
    this.readerGone = !(await printPiece(shown));
  }
}

/** A piece at a time, since a log may be larger than a string can be. */
export async function writeLogsAsJson(home: string, found: Log[]): Promise<void> {
  await printPiece("[");
  for (const [index, { instance, attempt, stamp }] of found.entries()) {
    const head = toJson({ key: instance.key, attempt, file: logPath(home, stamp), log: "" });
    await printPiece((index > 0 ? ", " : "") + head.slice(0, head.lastIndexOf('"')));
    const decoder = new StringDecoder();
    for (let offset = 0; ;) {
      const piece = readLogRange(home, stamp, offset, offset + PIECE_BYTES);
      offset += piece.length;
      await printPiece(toJson(piece.length > 0 ? decoder.write(piece) : decoder.end()).slice(1, -1));
      if (piece.length === 0) break;
    }
    await printPiece('"\n}');
  }
  await printPiece("]\n");
}
