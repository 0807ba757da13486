import { type ChildProcess, type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { spawnGuarded } from "../processes/spawn.ts";
import { findProgram } from "../project/programs.ts";
import { explainGitFailure, GitFailure } from "./failures.ts";

export interface GitPlace {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** On abort, git and its hooks are ended, and the call rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Takes what git and its hooks say while they change something. */
  log?(chunk: Uint8Array | string): void;
  /** What no commit may add, by name. */
  secrets?: ReadonlyMap<string, string | undefined>;
}

export interface GitExit {
  code: number;
  stdout: string;
  stderr: string;
}

// Git sets these for its hooks. Inherited, they would aim every command at that repository.
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

// With no terminal either, nothing can wait for a person. Messages are in English so that we can recognise them.
const UNATTENDED = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GIT_EDITOR: "true",
  GIT_OPTIONAL_LOCKS: "0",
  LANGUAGE: "en",
};

// Node gives a child sockets, on which a hook's `echo >/dev/stderr` fails, so `cat` puts a real pipe between. This text
// is fixed: git's arguments pass through as arguments.
const THROUGH_PIPE = '{ "$0" "$@" 2>&1 3>&-; echo $? >&3; } | cat 3>&-';

/** A helper such as an SSH master may outlive git and keep its output open. */
const OUTPUT_GRACE_MS = 1000;
const KEPT_LOG_LENGTH = 64 * 1024;
const LOCK_RETRIES = 6;

export function gitEnvironment(base: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  const inherited = Object.entries(base).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  return { ...Object.fromEntries(inherited), ...UNATTENDED };
}

/** Runs git in one folder. A failure that is not asked for as data is thrown as a `GitFailure`. */
export class Git {
  readonly #env: NodeJS.ProcessEnv;

  constructor(readonly place: GitPlace) {
    this.#env = place.env ?? gitEnvironment();
  }

  with(change: Partial<GitPlace>): Git {
    return new Git({ ...this.place, env: this.#env, ...change });
  }

  /** Standard output less its final newline. */
  async read(...args: string[]): Promise<string> {
    const exit = await this.exit(args);
    if (exit.code !== 0) throw explainGitFailure(args, exit.stderr);
    return exit.stdout.replace(/\n$/, "");
  }

  /** For a question that git answers no to with status 1. */
  async find(...args: string[]): Promise<string | undefined> {
    const exit = await this.exit(args);
    if (exit.code > 1) throw explainGitFailure(args, exit.stderr);
    return exit.code === 0 ? exit.stdout.replace(/\n$/, "") : undefined;
  }

  async holds(...args: string[]): Promise<boolean> {
    return (await this.find(...args)) !== undefined;
  }

  /** For output that `-z` separates. */
  async list(...args: string[]): Promise<string[]> {
    return (await this.read(...args)).split("\0").filter(Boolean);
  }

  /** For a command that only reads, and so ends by itself. It is cut off past `limit` bytes of output. */
  async exit(args: string[], { limit = Infinity, input }: { limit?: number; input?: string } = {}): Promise<GitExit> {
    const { cwd, signal } = this.place;
    signal?.throwIfAborted();
    const child = spawn(this.#program(), args, {
      cwd,
      env: this.#env,
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      signal,
      detached: true,
    }) as ChildProcessByStdio<Writable | null, Readable, Readable>;
    child.stdin?.on("error", () => {}).end(input);
    const [stdout, stderr] = [collect(child.stdout, limit), collect(child.stderr)];
    const code = await this.#closed(child);
    return { code, stdout: stdout(), stderr: stderr() };
  }

  /** For a command that reads or writes objects in bulk. */
  async pipe(args: string[], input: Readable, output?: Writable): Promise<void> {
    const { cwd, signal } = this.place;
    signal?.throwIfAborted();
    const child = spawn(this.#program(), args, { cwd, env: this.#env, signal, detached: true });
    const said = collect(child.stderr);
    // If git stops reading, its own status says why.
    pipeline(input, child.stdin).catch(() => {});
    const [code] = await Promise.all([
      this.#closed(child),
      output ? pipeline(child.stdout, output) : child.stdout.resume(),
    ]);
    if (code !== 0) throw explainGitFailure(args, said());
  }

  /** For a command that changes something, and may run hooks. Returns the end of what it logged. */
  change(args: string[], input?: string): Promise<string> {
    return this.#pastLocks(args, async () => {
      const { cwd, signal, log } = this.place;
      const { child, end, release } = spawnGuarded("/bin/sh", ["-c", THROUGH_PIPE, this.#program(), ...args], {
        cwd,
        env: this.#env,
        stdio: [input === undefined ? "ignore" : "pipe", "pipe", "ignore", "pipe"],
      });
      let said = "";
      child.stdin?.on("error", () => {}).end(input);
      child.stdout?.setEncoding("utf8").on("data", (text: string) => {
        log?.(text);
        said = (said + text).slice(-KEPT_LOG_LENGTH);
      });
      const closed = this.#closed(child);
      try {
        const reported = once(child.stdio[3] as Readable, "data", { signal });
        const [status] = await Promise.race([reported, closed.then(() => [1])]);
        await Promise.race([closed, setTimeout(OUTPUT_GRACE_MS, undefined, { ref: false })]);
        return { code: Number(status), said };
      } catch (error) {
        await end();
        throw signal?.aborted ? signal.reason : error;
      } finally {
        release();
        for (const stream of child.stdio) stream?.destroy();
        child.unref();
      }
    });
  }

  /** For a short step that must not be left half done: it runs no hooks, and neither a cancel nor our death stops it. */
  changeWhole(args: string[]): Promise<string> {
    return this.#pastLocks(args, async () => {
      const plain = ["-c", "core.hooksPath=/dev/null", "-c", "maintenance.auto=false", ...args];
      const child = spawn(this.#program(), plain, {
        cwd: this.place.cwd,
        env: this.#env,
        stdio: ["ignore", "ignore", "pipe"],
        detached: true,
      });
      const said = collect(child.stderr);
      const code = await this.#closed(child);
      this.place.log?.(said());
      return { code, said: said() };
    });
  }

  /** An editor or an agent that looks at the repository holds git's own locks for a moment. */
  async #pastLocks(args: string[], attempt: () => Promise<{ code: number; said: string }>): Promise<string> {
    for (let retry = 0; ; retry++) {
      this.place.signal?.throwIfAborted();
      const { code, said } = await attempt();
      if (code === 0) return said;
      if (retry === LOCK_RETRIES || !said.includes(".lock': File exists")) throw explainGitFailure(args, said);
      await setTimeout(25 * 2 ** retry);
    }
  }

  #program(): string {
    const program = findProgram("git", { path: this.#env.PATH, cwd: this.place.cwd });
    if (!program) throw new GitFailure("git-missing", "git is not on PATH");
    return program;
  }

  async #closed(child: ChildProcess): Promise<number> {
    try {
      const [code] = await once(child, "close");
      return (code as number | null) ?? 128;
    } catch (error) {
      this.place.signal?.throwIfAborted();
      throw new GitFailure("git-failed", `git could not start in ${this.place.cwd} (${(error as Error).message})`);
    }
  }
}

function collect(stream: Readable, limit = Infinity): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    if ((bytes += chunk.length) > limit) stream.destroy();
  });
  return () => Buffer.concat(chunks).toString();
}
