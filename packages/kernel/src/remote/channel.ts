import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { deflateRaw, inflateRawSync } from "node:zlib";
import { OutputError, readRange, sizeOf } from "../logs/files.ts";
import { LONGEST_POST_BYTES, type Mailbox } from "./cluster.ts";
import { seal, unseal } from "./sealing.ts";

// Messages of any size over a mailbox. Each is two lengths, its JSON and its bytes. That stream is cut into posts
// wherever one is full, and each post is compressed and sealed.

const HEAD_BYTES = 8;
/** Leaves room for a message's head, and for bytes that compression makes longer. */
const PIECE_BYTES = LONGEST_POST_BYTES - 10_000;
/** Each post is a write to Temporal's database, so a cell that prints all the time is gathered for this long. */
const PAUSE_MS = 50;

const compress = promisify(deflateRaw);

function frame(json: string, bytes: Buffer = Buffer.alloc(0)): Buffer {
  const [head, text] = [Buffer.alloc(HEAD_BYTES), Buffer.from(json)];
  head.writeUInt32BE(text.length, 0);
  head.writeUInt32BE(bytes.length, 4);
  return Buffer.concat([head, text, bytes]);
}

interface Excerpt {
  json: string;
  path: string;
  start: number;
  end: number;
}

/** Sends in order. Bytes wait in their file, so a cell that outruns the server takes no memory. */
export class Outbox<Message> {
  #waiting: (Buffer | Excerpt)[] = [];
  #next = 0;
  #sending: Promise<void> | undefined;
  #hurry = new AbortController();

  constructor(
    private readonly mailbox: Pick<Mailbox, "post">,
    private readonly key: Buffer,
  ) {}

  send(message: Message): void {
    this.#add(frame(JSON.stringify(message)));
  }

  /** The message arrives once for each piece of the bytes. */
  sendFile(message: Message, path: string, start = 0, end = sizeOf(path)): void {
    const json = JSON.stringify(message);
    const last = this.#waiting.at(-1);
    if (last && "json" in last && last.json === json && last.path === path && last.end === start) last.end = end;
    else this.#add({ json, path, start, end });
  }

  /** Resolves once all is in the mailbox. After a failure nothing more is sent, and this always rejects. */
  async flush(): Promise<void> {
    this.#hurry.abort();
    await this.#sending;
    this.#hurry = new AbortController();
  }

  #add(item: Buffer | Excerpt): void {
    this.#waiting.push(item);
    if (!this.#sending) (this.#sending = this.#pump()).catch(() => {});
  }

  async #pump(): Promise<void> {
    // What is sent in one go shares a post.
    await Promise.resolve();
    while (this.#waiting.length > 0) {
      const piece = this.#take();
      await this.mailbox.post(seal(this.key, await compress(piece, { level: 1 })));
      if (piece.length < PIECE_BYTES) await setTimeout(PAUSE_MS, null, { signal: this.#hurry.signal }).catch(() => {});
    }
    this.#sending = undefined;
  }

  #take(): Buffer {
    const parts: Buffer[] = [];
    let room = PIECE_BYTES;
    for (let item; room > 0 && (item = this.#waiting[this.#next]);) {
      const part = "json" in item ? this.#readFrom(item, room) : item.subarray(0, room);
      if ("json" in item ? item.start === item.end : part.length === item.length) this.#next++;
      else if (!("json" in item)) this.#waiting[this.#next] = item.subarray(room);
      parts.push(part);
      room -= part.length;
    }
    if (this.#next * 2 >= this.#waiting.length) [this.#waiting, this.#next] = [this.#waiting.slice(this.#next), 0];
    return Buffer.concat(parts);
  }

  #readFrom(excerpt: Excerpt, most: number): Buffer {
    const { json, path, start } = excerpt;
    excerpt.start = Math.min(excerpt.end, start + most);
    const bytes = readRange(path, start, excerpt.start);
    if (start + bytes.length < excerpt.start) throw new OutputError("output-gone", `${path} was cut while it was sent`);
    return frame(json, bytes);
  }
}

export async function* receive<Message>(
  posts: AsyncIterable<Buffer> | Iterable<Buffer>,
  key: Buffer,
): AsyncGenerator<{ message: Message; bytes: Buffer }> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  let needed = HEAD_BYTES;
  for await (const post of posts) {
    const piece = inflateRawSync(unseal(key, post));
    held.push(piece);
    if ((heldBytes += piece.length) < needed) continue;
    let rest = Buffer.concat(held);
    for (needed = HEAD_BYTES; rest.length >= HEAD_BYTES; needed = HEAD_BYTES) {
      const textEnd = HEAD_BYTES + rest.readUInt32BE(0);
      needed = textEnd + rest.readUInt32BE(4);
      if (rest.length < needed) break;
      const message = JSON.parse(rest.toString("utf8", HEAD_BYTES, textEnd)) as Message;
      yield { message, bytes: rest.subarray(textEnd, needed) };
      rest = rest.subarray(needed);
    }
    [held, heldBytes] = [[rest], rest.length];
  }
}
