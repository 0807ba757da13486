import type { AttemptContext, Secrets, Stream } from "../runners/runner.ts";
import { FUNCTIONS, HOLD } from "./bash.ts";
import { changedExports, functionIn, parseFunctions, parseReport, type Variables } from "./exports.ts";
import type { Fifo } from "./fifo.ts";
import { type Job, mayExport } from "./prelude.ts";

/** How long output waits in a cell that may export a credential, so that it is known before it is shown. */
const SETTLE_MS = 40;
/** The same while a command that may set one is running. Longer would stall the output of a slow command. */
const HOLD_MS = 2000;
const HELD_BYTES = 1024 * 1024;

/** Follows what one shell exports, and passes its output on only once the credentials in it can be masked. */
export class ExportWatch {
  #job: Job;
  #secrets: Secrets;
  #write: AttemptContext["write"];
  #reports: Fifo;
  #partial = "";
  #latest: Variables | undefined;
  #functions: Variables = new Map();
  #watching: boolean;
  #holding = false;
  #finished = false;
  #held: { stream: Stream; chunk: Buffer; at: number }[] = [];
  #heldBytes = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(job: Job, reports: Fifo, write: AttemptContext["write"]) {
    this.#job = job;
    this.#secrets = job.secrets;
    this.#write = write;
    this.#reports = reports;
    this.#watching = mayExport(job.task);
    reports.onData = (chunk) => {
      const [first, ...others] = chunk.toString("latin1").split("\0");
      const messages = [this.#partial + first, ...others];
      this.#partial = messages.pop() ?? "";
      for (const message of messages) this.#receive(message);
    };
  }

  #receive(message: string): void {
    this.#holding = message === HOLD;
    if (this.#holding) return;
    if (message.startsWith(FUNCTIONS)) {
      this.#functions = parseFunctions(message.slice(FUNCTIONS.length));
      return;
    }
    const { exported, local } = parseReport(message);
    const known = this.#latest ?? this.#job.environment.exported;
    for (const [name, value] of exported) if (known.get(name) !== value) this.#secrets.noticeExport(name, value);
    for (const [name, value] of local) this.#secrets.noticeExport(name, value);
    this.#latest = exported;
  }

  write(stream: Stream, chunk: Buffer): void {
    if (!this.#watching) return this.#write(stream, chunk);
    this.#held.push({ stream, chunk, at: performance.now() });
    this.#heldBytes += chunk.length;
    if (this.#heldBytes > HELD_BYTES) this.#release(Infinity);
    this.#timer ??= setInterval(() => this.#release(performance.now()), SETTLE_MS / 2);
  }

  #release(now: number): void {
    // The shell reported before it wrote, but into another pipe.
    this.#reports.drain();
    const due = now - (this.#holding ? HOLD_MS : SETTLE_MS);
    const firstKept = this.#held.findIndex(({ at }) => at > due);
    for (const { stream, chunk } of this.#held.splice(0, firstKept < 0 ? Infinity : firstKept)) {
      this.#heldBytes -= chunk.length;
      this.#write(stream, chunk);
    }
    if (this.#held.length > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** The shell has exited, so nothing need wait any longer. */
  finish(): void {
    this.#watching = false;
    this.#finished = true;
    this.#release(Infinity);
  }

  /** What the shell had changed by its latest report. */
  exports(): Record<string, string | null> | undefined {
    if (!this.#finished) this.#reports.drain();
    if (!this.#latest) return undefined;
    const { task, environment } = this.#job;
    const restated = [...task.code.matchAll(/^export (\w+)=/gm)].flatMap(([, name]) => name ?? []);
    const changes = changedExports(environment.exported, this.#latest, restated);
    for (const name of restated) this.#secrets.noticeExport(name, changes[name] ?? "");
    for (const [name, body] of this.#functions) {
      // Bash prints a function in its own layout, so an inherited one cannot be compared with what it was.
      if (!environment.exported.has(name) || task.code.includes(functionIn(name) ?? "")) changes[name] = body;
    }
    return Object.keys(changes).length > 0 ? changes : undefined;
  }
}
