import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type Style, styleFor } from "../output/style.ts";
import type { Screen } from "../watching/screen.ts";

const CTRL_C = 0x03;

/** Reads lines from the person at the terminal, while other text scrolls above. */
export class Prompter {
  readonly screen: Screen;
  readonly style: Style;

  constructor(screen: Screen) {
    this.screen = screen;
    this.style = styleFor(screen.stream);
    process.stdin.on("error", () => {});
  }

  say(text: string): void {
    this.screen.write(`${text}\n`);
  }

  /** Keys that were pressed before a question showed are not an answer to it. */
  async forgetTypedKeys(): Promise<void> {
    const discard = (keys: Buffer): void => void (keys.includes(CTRL_C) && interrupt());
    process.stdin.setRawMode(true).on("data", discard).resume();
    await sleep(20);
    // On a busy machine the timer can fire before the input has been polled.
    await new Promise(setImmediate);
    process.stdin.off("data", discard).pause().setRawMode(false);
  }

  /** Nothing, after Ctrl-D or once `signal` has aborted. */
  line(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
    if (signal?.aborted || process.stdin.readableEnded) return Promise.resolve(undefined);
    const { screen } = this;
    const reader = createInterface({ input: process.stdin, output: screen.stream, prompt, signal, historySize: 0 });
    const erase = (): string => `${"\x1b[A".repeat(reader.getCursorPos().rows)}\r\x1b[J`;
    const draw = (): void => {
      // Readline would first move up over the rows that it drew last, which are erased already.
      Object.assign(reader, { prevRows: 0 });
      reader.prompt(true);
    };
    screen.setPrompt({ erase, draw });
    reader.prompt();
    return new Promise((resolve) => {
      let typed: string | undefined;
      reader.on("SIGINT", interrupt).on("error", () => reader.close());
      reader.once("line", (line) => {
        typed = line;
        reader.close();
      });
      reader.once("close", () => {
        if (typed === undefined) screen.stream.write(erase());
        screen.setPrompt();
        resolve(typed);
      });
    });
  }

  /** Asks until `read` makes something of the line. */
  async until<T>(
    prompt: string,
    read: (line: string) => T | undefined,
    hint: string,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    for (;;) {
      const line = await this.line(prompt, signal);
      if (line === undefined) return undefined;
      const value = read(line.trim());
      if (value !== undefined) return value;
      this.say(this.style.yellow(hint));
    }
  }
}

/** In raw mode the terminal sends a byte in place of the signal. */
function interrupt(): void {
  process.kill(process.pid, "SIGINT");
}
