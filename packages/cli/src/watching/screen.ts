import { truncate } from "../output/columns.ts";

const FRAME_MS = 100;
const BATCH_MS = 15;
const BATCH_CHARACTERS = 64 * 1024;
const HELD_CHARACTERS = 1024 * 1024;

/** What stays below the scrolling text: the progress, or a line being typed. */
export interface Foot {
  /** What takes it off the screen, and leaves the cursor where text goes on. */
  erase(): string;
  draw(): void;
}

/** A terminal on which text scrolls above a foot that is redrawn in place. */
export class Screen {
  readonly stream: NodeJS.WriteStream;
  #progress?: () => string[];
  #ticker?: NodeJS.Timeout;
  #batch?: NodeJS.Timeout;
  #pending = "";
  #prompt?: Foot;
  #lent = false;
  #overflowed = false;

  constructor(stream: NodeJS.WriteStream) {
    // After a hang-up every write fails, and the run still has to end in order.
    this.stream = stream.on("error", () => {});
  }

  get columns(): number {
    return this.stream.columns || 80;
  }

  get rows(): number {
    return this.stream.rows || 24;
  }

  showProgress(lines: () => string[]): void {
    this.#progress = lines;
    this.#ticker = setInterval(() => this.flush(), FRAME_MS).unref();
  }

  endProgress(): void {
    clearInterval(this.#ticker);
    if (this.#progress && !this.#lent) this.stream.write("\r\x1b[J");
    this.#progress = undefined;
    this.flush();
  }

  /** `text` is whole lines. */
  write(text: string): void {
    if (this.#lent && this.#pending.length > HELD_CHARACTERS) this.#overflowed = true;
    else this.#pending += text;
    if (this.#pending.length > BATCH_CHARACTERS) this.flush();
    else this.#batch ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    clearTimeout(this.#batch);
    this.#batch = undefined;
    if (this.#lent) return;
    const text = this.#pending;
    this.#pending = "";
    if (!this.#prompt) {
      if (text || this.#progress) this.stream.write(this.#progress ? this.#frame(text, this.#progress()) : text);
    } else if (text) {
      this.stream.write(this.#prompt.erase() + text);
      this.#prompt.draw();
    }
  }

  /** Keeps `prompt` at the foot in place of the progress, until it is called without one. */
  setPrompt(prompt?: Foot): void {
    if (prompt) this.#clear();
    this.#prompt = prompt;
  }

  /** Leaves the terminal to an `interactive` cell, and holds other text until the returned function is called. */
  lend(): () => void {
    this.#clear();
    this.#lent = true;
    return () => {
      if (this.#overflowed) this.#pending += '… more output came meanwhile, and is in "lanebook logs"\n';
      this.#lent = this.#overflowed = false;
      this.flush();
    };
  }

  #clear(): void {
    this.flush();
    if (this.#progress) this.stream.write("\r\x1b[J");
  }

  /**
   * The cursor rests on an empty line above the progress, so erasing never counts rows, which a resize or a stray
   * Enter would make wrong. Wrapping is off in case the terminal finds a character wider than we do.
   */
  #frame(text: string, progress: string[]): string {
    const lines = progress.slice(-Math.max(1, this.rows - 2)).map((line) => `\n${truncate(line, this.columns - 1)}`);
    const foot = lines.length > 0 ? `\x1b[?7l${lines.join("")}\x1b[?7h\x1b[${lines.length}A\r` : "";
    return `\x1b[?2026h\r\x1b[J${text}${foot}\x1b[?2026l`;
  }
}
