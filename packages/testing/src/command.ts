import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Terminal } from "@xterm/headless";
import type { IPty } from "node-pty";
import { until } from "./waiting.ts";

export const REPOSITORY = join(import.meta.dirname, "../../..");
export const BIN = join(REPOSITORY, "bin/lanebook.cjs");

const require = createRequire(import.meta.url);

export interface Place {
  cwd: string;
  env: Record<string, string>;
}

export interface Finished {
  /** `null` if a signal ended it. */
  status: number | null;
  stdout: string;
  stderr: string;
  /** All of stdout, parsed. */
  readonly json: any;
}

/** The built command, while it runs. */
export abstract class Started {
  stdout = "";
  stderr = "";
  ended = false;
  abstract readonly pid: number;
  abstract readonly done: Promise<Finished>;

  /** Where `waitFor` looks. */
  abstract text(): string;

  async waitFor(wanted: string | RegExp): Promise<string[]> {
    const explain = () => `${wanted} in:\n${this.text()}`;
    return until(() => {
      const text = this.text();
      const match = typeof wanted === "string" ? text.includes(wanted) && [wanted] : wanted.exec(text);
      if (!match && this.ended) throw new Error(`The command ended without ${explain()}`);
      return match || undefined;
    }, explain);
  }

  kill(signal: NodeJS.Signals = "SIGTERM"): Promise<Finished> {
    try {
      if (!this.ended) process.kill(this.pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
    return this.done;
  }

  protected finish(status: number | null): Finished {
    this.ended = true;
    const { stdout, stderr } = this;
    return Object.defineProperty({ status, stdout, stderr } as Finished, "json", {
      get() {
        try {
          return JSON.parse(stdout);
        } catch {
          throw new Error(`Exit ${status}, and stdout is not JSON:\n${stdout}\nstderr:\n${stderr}`);
        }
      },
    });
  }
}

export class Piped extends Started {
  readonly child: ChildProcessWithoutNullStreams;
  readonly pid: number;
  readonly done: Promise<Finished>;

  constructor(args: string[], place: Place) {
    super();
    this.child = spawn(process.execPath, [BIN, ...args], place);
    this.pid = this.child.pid!;
    this.child.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    this.done = new Promise((resolve, reject) => {
      this.child.on("error", reject).on("close", (status) => resolve(this.finish(status)));
    });
  }

  text(): string {
    return this.stdout + this.stderr;
  }
}

/** On a pty, drawn by a real terminal emulator. `stdout` has the raw bytes. */
export class OnTerminal extends Started {
  readonly pid: number;
  readonly done: Promise<Finished>;
  readonly #pty: IPty;
  readonly #terminal: Terminal;

  constructor(args: string[], place: Place, cols = 100, rows = 30) {
    super();
    this.#terminal = new (require("@xterm/headless").Terminal)({ cols, rows, scrollback: 1e4, allowProposedApi: true });
    this.#pty = require("node-pty").spawn(process.execPath, [BIN, ...args], {
      ...place,
      name: place.env.TERM ?? "xterm-256color",
      cols,
      rows,
    });
    this.pid = this.#pty.pid;
    this.#pty.onData((text) => {
      this.stdout += text;
      this.#terminal.write(text);
    });
    this.done = new Promise((resolve) => {
      this.#pty.onExit(({ exitCode, signal }) => {
        this.#terminal.write("", () => resolve(this.finish(signal ? null : exitCode)));
      });
    });
  }

  /** What a person sees, scrollback included. */
  text(): string {
    const buffer = this.#terminal.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row)!.translateToString(true));
    return lines.join("\n").trimEnd();
  }

  /** Enter is `\r` and Ctrl-C is `\x03`. */
  type(keys: string): void {
    this.#pty.write(keys);
  }

  resize(columns: number, rows: number): void {
    this.#terminal.resize(columns, rows);
    this.#pty.resize(columns, rows);
  }
}
