const NEWLINE = 0x0a;
const LONGEST_HELD_BYTES = 256 * 1024;
const NOTHING = Buffer.alloc(0);

/** Holds back an unfinished line, so that the lines of cells that run together stay whole. */
export class LineBuffer {
  #held: Buffer[] = [];
  #heldBytes = 0;

  /** Whole lines or, once one has grown too long to hold, whole characters of it. */
  take(chunk: Uint8Array): Buffer {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    let end = bytes.lastIndexOf(NEWLINE) + 1;
    if (end === 0 && this.#heldBytes + bytes.length > LONGEST_HELD_BYTES) {
      end = Math.max(0, bytes.findLastIndex(startsCharacter));
    }
    const ready = end === 0 ? NOTHING : this.flush(bytes.subarray(0, end));
    if (end < bytes.length) {
      // A copy, since the chunk's memory may be used again.
      this.#held.push(Buffer.from(bytes.subarray(end)));
      this.#heldBytes += bytes.length - end;
    }
    return ready;
  }

  flush(more: Buffer = NOTHING): Buffer {
    const all = this.#held.length === 0 ? more : Buffer.concat([...this.#held, more]);
    this.#held = [];
    this.#heldBytes = 0;
    return all;
  }

  /** The end of the unfinished line. */
  peek(): string {
    return Buffer.concat(this.#held.slice(-200)).subarray(-2000).toString();
  }
}

const startsCharacter = (byte: number): boolean => (byte & 0xc0) !== 0x80;

/** Puts `prefix` before each line, but for a first one that `continues` what is already written. */
export function prefixLines(lines: Buffer, prefix: Buffer, continues: boolean): Buffer {
  // Searching a one-byte string, and moving bytes inside one buffer, are both several times faster than Buffer's methods.
  const text = lines.toString("latin1");
  let count = continues ? 0 : 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < text.length - 1; at = text.indexOf("\n", at + 1)) count++;
  const room = count * prefix.length;
  const result = Buffer.allocUnsafe(room + lines.length);
  result.set(lines, room);
  for (let start = 0, filled = 0; start < text.length;) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    if (start > 0 || !continues) for (let at = 0; at < prefix.length; at++) result[filled++] = prefix[at] as number;
    result.copyWithin(filled, room + start, room + end);
    filled += end - start;
    start = end;
  }
  return result;
}
