import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { BOOT, CELL_ARGUMENTS, LAUNCHER } from "./bash.ts";
import { isFixedAtStart, isLeftOut } from "./environment.ts";
import type { Variables } from "./exports.ts";
import type { Family } from "./family.ts";
import { Fifo } from "./fifo.ts";
import type { Seat } from "./prelude.ts";

export interface Pipes {
  stdout: Fifo;
  stderr: Fifo;
  reports: Fifo;
}

export const fixedPart = (variables: Variables) => [...variables].filter(([name]) => isFixedAtStart(name));

/**
 * Runs cells one at a time, each in a new bash that it starts ahead of need. So a cell pays neither for forking
 * Node, which costs more as the heap grows, nor for bash's own start.
 */
export class Launcher implements Seat {
  readonly family: Family;
  readonly prefix: string;
  readonly environment: Variables;
  /** Rejects if bash cannot be started. */
  readonly ready: Promise<Pipes>;
  /** It can take another cell. */
  usable = true;
  /** Absent once it has exited. */
  pid: number | undefined;
  #name: string;
  #turns = 0;
  #child: ChildProcessWithoutNullStreams;
  #pipes: Pipes | undefined;
  #onExit: ((status: number | undefined) => void) | undefined;

  /** Its shells start with `base`, but for the part of the environment that a prelude cannot change. */
  constructor(family: Family, base: Variables, wanted: Variables) {
    const { name, prefix } = family.addSeat(() => this.#close());
    const inherited = [...base].filter(([variable]) => !isFixedAtStart(variable) && !isLeftOut(variable));
    this.family = family;
    this.#name = name;
    this.prefix = prefix;
    this.environment = new Map([...inherited, ...fixedPart(wanted)]);
    // Without `--norc`, a bash whose input is a socket takes itself for a remote login and reads `.bashrc`.
    const args = [
      "--norc",
      "-p",
      "-c",
      LAUNCHER,
      "lanebook",
      prefix,
      `${family.mark}=${name}`,
      BOOT,
      ...CELL_ARGUMENTS,
    ];
    const env = { ...Object.fromEntries(this.environment), [family.mark]: name };
    this.#child = spawn("bash", args, { cwd: "/", env, detached: true });
    this.pid = this.#child.pid;
    if (this.pid) family.addLeader(this.pid);
    this.ready = this.#listen();
    this.ready.catch(() => (this.usable = false));
  }

  /** The value of the mark in the bash that is waiting or working. */
  get turn(): string {
    return `${this.#name}.${this.#turns}`;
  }

  #listen(): Promise<Pipes> {
    return new Promise((resolve, reject) => {
      let complaint = "";
      const { stdin, stdout, stderr } = this.#child.on("error", reject);
      // With no descriptors to spare, a child gets no streams at all.
      if (!stdin) return;
      this.#child.on("exit", () => (this.pid = undefined));
      this.#child.on("close", () => {
        reject(new Error(complaint.trim() || "it exited at once"));
        this.#ended(undefined);
      });
      (stdin as Socket).on("error", () => {}).unref();
      stderr.on("data", (chunk) => (complaint += chunk));
      stdout.on("data", (chunk: Buffer) => {
        if (this.#pipes) return this.#reported(chunk.toString());
        try {
          const open = (name: string) => new Fifo(`${this.prefix}.${name}`);
          resolve((this.#pipes = { stdout: open("stdout"), stderr: open("stderr"), reports: open("reports") }));
        } catch (error) {
          reject(error);
        }
      });
      this.keepAlive(false);
    });
  }

  /** An idle launcher is no reason for Node to stay. */
  keepAlive(alive: boolean): void {
    for (const handle of [this.#child, this.#child.stdout as Socket | null]) handle?.[alive ? "ref" : "unref"]();
  }

  #reported(line: string): void {
    const [status, group] = (line.split("\n", 1)[0] ?? "").split(" ").map(Number);
    if (group) this.family.addLeader(group, this.turn);
    this.#turns++;
    this.#ended(status);
  }

  #ended(status: number | undefined): void {
    if (status === undefined || status >= 128 || !this.#onExit) this.usable = false;
    this.#onExit?.(status);
    this.#onExit = undefined;
  }

  /** Gives the waiting bash its prelude. Resolves to its exit status, or to none if the launcher itself died. */
  start(prelude: string): Promise<number | undefined> {
    if (!this.usable) return Promise.resolve(undefined);
    this.#child.stdin.write(prelude);
    return new Promise((resolve) => (this.#onExit = resolve));
  }

  /** Lets the launcher exit. Its pipes stay open for as long as something that its last cell left writes to them. */
  retire(): void {
    this.usable = false;
    this.keepAlive(false);
    this.#child.stdin?.destroy();
    for (const pipe of Object.values(this.#pipes ?? {})) pipe.letGo();
  }

  #close(): void {
    this.retire();
    for (const pipe of Object.values(this.#pipes ?? {})) pipe.close();
  }
}
