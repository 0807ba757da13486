import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { guardTree } from "../processes/guardian.ts";
import { newMark, type ProcessTree } from "../processes/trees.ts";
import { BOOT, CELL_ARGUMENTS, LAUNCHER } from "./bash.ts";
import type { Variables } from "./exports.ts";
import { Fifo } from "./fifo.ts";
import type { Seat } from "./prelude.ts";

export interface Pipes {
  stdout: Fifo;
  stderr: Fifo;
  reports: Fifo;
}

/**
 * Runs cells one at a time, each in a new bash that it starts ahead of need. So a cell pays neither for forking
 * Node, which costs more as the heap grows, nor for bash's own start.
 */
export class Launcher implements Seat {
  readonly folder = mkdtempSync(join(tmpdir(), "lanebook-"));
  readonly prefix = join(this.folder, "cell");
  readonly environment: Variables;
  /** The launcher, its waiting bash and whatever its cells have left. */
  readonly tree: ProcessTree & { mark: string; leaders: number[] } = { mark: newMark(), leaders: [] };
  /** Rejects if bash cannot be started. */
  readonly ready: Promise<Pipes>;
  /** The number of the bash that is waiting or working, and the value of its mark. */
  turn = 0;
  /** It can take another cell. */
  usable = true;
  #child: ChildProcessWithoutNullStreams;
  #pipes: Pipes | undefined;
  #release = guardTree({ ...this.tree, folder: this.folder });
  #onExit: ((status: number | undefined) => void) | undefined;

  constructor(environment: Variables) {
    this.environment = environment;
    // Without `--norc`, a bash whose input is a socket takes itself for a remote login and reads `.bashrc`.
    const args = ["--norc", "-p", "-c", LAUNCHER, "lanebook", this.prefix, this.tree.mark, BOOT, ...CELL_ARGUMENTS];
    const child = spawn("bash", args, { cwd: "/", env: Object.fromEntries(environment), detached: true });
    this.#child = child;
    this.tree.pid = child.pid;
    if (child.pid) this.tree.leaders.push(child.pid);
    this.#guard();
    this.ready = new Promise((resolve, reject) => {
      let complaint = "";
      child.on("error", reject).on("close", () => {
        reject(new Error(complaint.trim() || "it exited at once"));
        this.#ended(undefined);
      });
      child.on("exit", () => delete this.tree.pid);
      child.stdin.on("error", () => {});
      child.stderr.on("data", (chunk) => (complaint += chunk));
      child.stdout.on("data", (chunk: Buffer) => {
        if (this.#pipes) return this.#reported(chunk.toString());
        try {
          const open = (name: string) => new Fifo(`${this.prefix}.${name}`);
          resolve((this.#pipes = { stdout: open("stdout"), stderr: open("stderr"), reports: open("reports") }));
        } catch (error) {
          reject(error);
        }
      });
    });
    this.ready.catch(() => (this.usable = false));
    (child.stdin as Socket).unref();
    this.keepAlive(false);
  }

  /** An idle launcher is no reason for Node to stay. */
  keepAlive(alive: boolean): void {
    const child = this.#child;
    for (const handle of [child, child.stdout as Socket]) handle[alive ? "ref" : "unref"]();
  }

  #guard(): void {
    const release = guardTree({ ...this.tree, folder: this.folder });
    this.#release();
    this.#release = release;
  }

  #reported(line: string): void {
    const [pid = 0, status = 255] = line.split(" ").map(Number);
    if (groupLives(pid)) {
      this.tree.leaders.push(pid);
      this.#guard();
    }
    this.turn++;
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

  /** Lets the launcher exit once its present cell has. What its cells left running stays guarded. */
  retire(): void {
    this.usable = false;
    this.#child.stdin.destroy();
  }

  /** Its processes are ours no longer, even if we die. */
  disown(): void {
    const release = guardTree({ folder: this.folder });
    this.#release();
    this.#release = release;
  }

  close(): void {
    this.retire();
    this.keepAlive(false);
    for (const pipe of Object.values(this.#pipes ?? {})) pipe.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3, retryDelay: 2 });
    this.#release();
  }
}

function groupLives(leader: number): boolean {
  try {
    return leader > 1 && process.kill(-leader, 0);
  } catch {
    return false;
  }
}
