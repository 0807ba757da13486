import type { Key, RunEvent, RunState } from "@lanebook/engine";
import type { Stream } from "@lanebook/kernel";
import { inertLine } from "../output/inert.ts";
import { LineBuffer } from "./lines.ts";
import { remarkOn } from "./remarks.ts";
import type { RunView } from "./view.ts";

/** Turns a run's events and bytes into whole lines and remarks for a view. */
export class Narrator {
  readonly #view: RunView;
  readonly #buffers = new Map<Key, Record<Stream, LineBuffer>>();
  #run?: RunState;

  constructor(view: RunView) {
    this.#view = view;
  }

  event(event: RunEvent, run: RunState): void {
    this.#run = run;
    this.#view.update(run);
    const endsAttempt = event.type === "cell-ended" || event.type === "attempt-failed" || event.type === "cell-parked";
    if (endsAttempt) this.#flush(event.key);
    const remark = remarkOn(event, run);
    if (remark) this.#view.remark(remark);
    else if (event.type === "notice") this.#view.say(this.#view.style.yellow(`note: ${inertLine(event.message)}`));
  }

  output(key: Key, stream: Stream, chunk: Uint8Array): void {
    let buffers = this.#buffers.get(key);
    if (!buffers) {
      const { stdout, stderr } = (buffers = { stdout: new LineBuffer(), stderr: new LineBuffer() });
      this.#buffers.set(key, buffers);
      this.#view.unfinished?.(key, () => stderr.peek() || stdout.peek());
    }
    this.#show(key, buffers[stream].take(chunk));
  }

  close(): void {
    for (const key of this.#buffers.keys()) this.#flush(key);
    this.#view.close();
  }

  #flush(key: Key): void {
    for (const buffer of Object.values(this.#buffers.get(key) ?? {})) this.#show(key, buffer.flush());
    this.#buffers.delete(key);
  }

  #show(key: Key, lines: Buffer): void {
    const instance = this.#run?.instances.get(key);
    if (instance && lines.length > 0) this.#view.output(instance, lines);
  }
}
