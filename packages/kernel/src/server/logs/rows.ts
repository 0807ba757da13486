import { setImmediate as breathe } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { readRange, sizeOf } from "../../logs/files.ts";

const BLOCK_BYTES = 64 * 1024;
/** A longer line goes on in the next row, so that no row is too much to send or to draw. */
const ROW_BYTES = 4096;
const BLOCKS_BETWEEN_BREATHS = 16;
const MOST_MATCHES = 10_000;
const [LF, CR, ESC] = [10, 13, 27];

export interface LogWindow {
  /** Of the whole log. */
  total: number;
  bytes: number;
  from: number;
  /** The last colour code before `from`. */
  colour: string;
  /** Each ends with a newline if its line ends there. */
  rows: string[];
}

export interface LogMatches {
  rows: number[];
  /** The search stopped early, and these are the first. */
  more: boolean;
}

/** A place to start reading from. */
interface Mark {
  offset: number;
  row: number;
  colour: string;
}

/**
 * Reads a growing log by row number. It remembers one mark for each 64 KB, and none of the text. A row is what a
 * terminal would leave of a line: text after a carriage return replaces the text before it.
 */
export class LogRows {
  readonly #path: string;
  readonly #marks: Mark[] = [];
  /** Where the last, unfinished block starts. */
  #tail: Mark = { offset: 0, row: 0, colour: "" };

  constructor(path: string) {
    this.#path = path;
  }

  /** Without `from`, the last `count` rows. */
  async read(from: number | undefined, count: number): Promise<LogWindow> {
    const bytes = await this.#catchUp();
    const total = this.#tail.row + this.#block(this.#tail, bytes).spans.length;
    const first = Math.min(from ?? Math.max(0, total - count), total);
    const window: LogWindow = { total, bytes, from: first, colour: "", rows: [] };
    for (let row = first, end = Math.min(total, first + count); row < end; row = first + window.rows.length) {
      const mark = this.#marks.findLast((each) => each.row <= row && row < this.#tail.row) ?? this.#tail;
      const { block, spans } = this.#block(mark, bytes);
      const wanted = spans.slice(row - mark.row, end - mark.row);
      // Pruning can remove the file at any moment.
      if (!wanted[0]) break;
      if (row === first) window.colour = lastColour(block, wanted[0].start) ?? mark.colour;
      window.rows.push(...wanted.map((span) => rowText(block, span)));
    }
    return window;
  }

  /** The rows that hold `text`, whatever its case and colours. */
  async search(text: string, signal?: AbortSignal): Promise<LogMatches> {
    const bytes = await this.#catchUp();
    const wanted = text.toLowerCase();
    const holds = (candidate: string): boolean => stripVTControlCharacters(candidate).toLowerCase().includes(wanted);
    const rows: number[] = [];
    for (const [index, mark] of [...this.#marks, this.#tail].entries()) {
      if (index % BLOCKS_BETWEEN_BREATHS === 0) await breathe();
      if (rows.length > MOST_MATCHES || signal?.aborted) break;
      if (!holds(this.#bytesAt(mark, bytes).toString())) continue;
      const { block, spans } = this.#block(mark, bytes);
      for (const [at, span] of spans.entries()) if (holds(rowText(block, span))) rows.push(mark.row + at);
    }
    return { rows: rows.slice(0, MOST_MATCHES), more: rows.length > MOST_MATCHES };
  }

  /** Marks every whole block, and returns the log's size, which is then less than a block past the tail. */
  async #catchUp(): Promise<number> {
    for (let blocks = 1; ; blocks++) {
      const size = sizeOf(this.#path);
      if (size - this.#tail.offset < BLOCK_BYTES) return size;
      const mark = this.#tail;
      const block = this.#bytesAt(mark, size);
      let row = mark.row;
      const used = splitRows(block, () => row++);
      this.#marks.push(mark);
      this.#tail = { offset: mark.offset + used, row, colour: lastColour(block, used) ?? mark.colour };
      if (blocks % BLOCKS_BETWEEN_BREATHS === 0) await breathe();
    }
  }

  #bytesAt({ offset }: Mark, size: number): Buffer {
    return readRange(this.#path, offset, Math.min(size, offset + BLOCK_BYTES));
  }

  #block(mark: Mark, size: number): { block: Buffer; spans: Span[] } {
    const block = this.#bytesAt(mark, size);
    const spans: Span[] = [];
    const used = splitRows(block, (start, end) => spans.push({ start, end }));
    if (block.length < BLOCK_BYTES && used < block.length) spans.push({ start: used, end: block.length });
    return { block, spans };
  }
}

interface Span {
  start: number;
  end: number;
}

/** Reports each finished row, and returns where the unfinished one starts. */
function splitRows(block: Buffer, onRow: (start: number, end: number) => void): number {
  let start = 0;
  for (let at = 0; at < block.length; at++) {
    const byte = block[at] ?? 0;
    if (byte === LF) {
      onRow(start, (start = at + 1));
    } else if (at > start && block[at - 1] === CR && byte !== CR) {
      start = at;
    } else if (at - start >= ROW_BYTES && (!continuesCharacter(byte) || at - start >= ROW_BYTES + 3)) {
      onRow(start, (start = at));
    }
  }
  return start;
}

const continuesCharacter = (byte: number): boolean => byte >> 6 === 0b10;

function rowText(block: Buffer, { start, end }: Span): string {
  return block.toString("utf8", start, end).replaceAll("\r", "");
}

function lastColour(block: Buffer, before: number): string | undefined {
  for (let at = before; at > 0 && (at = block.lastIndexOf(ESC, at - 1)) >= 0;) {
    const code = /^.\[[\d;]*m/.exec(block.toString("latin1", at, at + 48));
    if (code) return code[0];
  }
  return undefined;
}
