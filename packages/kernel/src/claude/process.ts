import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Readable } from "node:stream";
import type { CliMessage, ControlResponse } from "@lanebook/engine";
import { type GuardedProcess, spawnGuarded } from "../processes/spawn.ts";
import { inGrace } from "./waiting.ts";

export interface Launch {
  executable: string;
  flags: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Listener {
  message(message: CliMessage): void;
  /** A line that is no part of the protocol: standard error, or a wrapper script's own output. */
  noise(line: string): void;
  /** A message that we know by name has a shape that we do not. */
  unreadable(error: unknown): void;
}

/** One Claude Code process, and its control protocol. */
export class ClaudeProcess {
  /** Resolves with words such as "exited with 1". A command that it started may still hold its output open. */
  readonly exited: Promise<string>;
  readonly #drained: Promise<unknown>;
  readonly #guarded: GuardedProcess;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #awaited = new Map<string, (response: ControlResponse) => void>();
  #requests = 0;

  constructor({ executable, flags, cwd, env }: Launch, listener: Listener) {
    this.#guarded = spawnGuarded(executable, flags, { cwd, env });
    const child = (this.#child = this.#guarded.child as ChildProcessWithoutNullStreams);
    this.exited = new Promise((resolve) => {
      child.on("error", (error: NodeJS.ErrnoException) => resolve(`could not be started (${error.code})`));
      child.on("exit", (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with ${code}`));
    });
    this.#drained = new Promise((resolve) => child.on("close", resolve));
    // Its exit explains a broken pipe better than the pipe does.
    child.stdin.on("error", () => {});
    readLines(child.stderr, listener.noise);
    readLines(child.stdout, (line) => {
      const message = parse(line);
      if (!message) return listener.noise(line);
      try {
        listener.message(message);
        if (message.type === "control_response") this.#settle(message.response);
      } catch (error) {
        listener.unreadable(error);
      }
    });
  }

  get isRunning(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  /** `client_composed` keeps `@path` and `/command` in the prompt as plain text. */
  prompt(content: string): void {
    this.#send({ type: "user", client_composed: true, message: { role: "user", content } });
  }

  /** Never settles if the process does not answer. */
  request(subtype: string, fields: object = {}): Promise<ControlResponse> {
    const id = String(++this.#requests);
    this.#send({ type: "control_request", request_id: id, request: { subtype, ...fields } });
    return new Promise((resolve) => this.#awaited.set(id, resolve));
  }

  /** Without `skip_behaviors`, the CLI would scan a week of transcripts first. */
  requestUsage(): Promise<ControlResponse> {
    return this.request("get_usage", { skip_behaviors: true });
  }

  respond(id: string, response: object): void {
    this.#send({ type: "control_response", response: { subtype: "success", request_id: id, response } });
  }

  decline(id: string): void {
    this.#send({ type: "control_response", response: { subtype: "error", request_id: id, error: "not supported" } });
  }

  endInput(): void {
    this.#child.stdin.end();
  }

  terminate(): void {
    this.#child.kill();
  }

  /** Ends it and all that it started, and reads the last of what it wrote. */
  async end(): Promise<void> {
    await this.#guarded.end();
    await inGrace(this.#drained);
    for (const stream of this.#child.stdio) stream?.destroy();
  }

  #send(message: object): void {
    if (this.#child.stdin.writable) this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  #settle(response: ControlResponse): void {
    this.#awaited.get(response.request_id)?.(response);
    this.#awaited.delete(response.request_id);
  }
}

/** Unlike `readline`, which also breaks at U+2028, a character that JSON may hold unescaped. */
function readLines(stream: Readable, onLine: (line: string) => void): void {
  let partial = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  });
  stream.on("end", () => partial && onLine(partial));
}

function parse(line: string): CliMessage | undefined {
  try {
    const message = JSON.parse(line);
    return typeof message.type === "string" ? message : undefined;
  } catch {
    return undefined;
  }
}
