import { randomUUID } from "node:crypto";
import type { Topics } from "../topics.ts";
import { paced } from "./pace.ts";

const KEPT_CHARACTERS = 4 * 1024 * 1024;

/** Sends one frame, and calls `done` once the connection has taken it. */
export type Send = (frame: string, done: () => void) => void;

interface Listener {
  send: Send;
  next: number;
  sending: boolean;
}

/**
 * Numbers messages and keeps the latest for all listeners together. A listener is only a position in them, and gets
 * its next frame once it has taken the last, so one that stops reading costs a single frame.
 */
export class EventHub {
  readonly #epoch = randomUUID();
  readonly #kept = new Map<number, string>();
  readonly #listeners = new Set<Listener>();
  readonly #scheduleFlush = paced(() => this.flush());
  #next = 0;
  #characters = 0;

  publish<Topic extends keyof Topics>(topic: Topic, data: Topics[Topic]): void {
    const message = JSON.stringify({ topic, data });
    this.#kept.set(this.#next++, message);
    this.#characters += message.length;
    while (this.#characters > KEPT_CHARACTERS && this.#kept.size > 1) {
      const oldest = this.#oldest;
      this.#characters -= this.#kept.get(oldest)?.length ?? 0;
      this.#kept.delete(oldest);
    }
    this.#scheduleFlush();
  }

  get hasListeners(): boolean {
    return this.#listeners.size > 0;
  }

  /** Sends all that came after `cursor`, and then whatever is published. Returns the function that stops it. */
  listen(cursor: string | undefined, send: Send): () => void {
    const [epoch, position] = cursor?.split(":") ?? [];
    const known = epoch === this.#epoch && /^\d+$/.test(position ?? "") && Number(position) <= this.#next;
    const listener = { send, next: known ? Number(position) : -1, sending: false };
    this.#listeners.add(listener);
    this.#sendTo(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Sends what is waiting, without regard to batching. */
  flush(): void {
    for (const listener of this.#listeners) {
      if (!listener.sending && listener.next < this.#next) this.#sendTo(listener);
    }
  }

  get #oldest(): number {
    return this.#next - this.#kept.size;
  }

  #sendTo(listener: Listener): void {
    const missed = listener.next < this.#oldest;
    const messages = [];
    if (!missed) for (let at = listener.next; at < this.#next; at++) messages.push(this.#kept.get(at));
    listener.next = this.#next;
    listener.sending = true;
    const head = `"cursor":"${this.#epoch}:${this.#next}"${missed ? ',"missed":true' : ""}`;
    listener.send(`{${head},"messages":[${messages.join(",")}]}`, () => {
      listener.sending = false;
      if (listener.next < this.#next) this.#scheduleFlush();
    });
  }
}
