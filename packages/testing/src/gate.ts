import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { until } from "./waiting.ts";

/** Holds a cell until the test lets it go. Put `script` in the cell's code. */
export class Gate {
  readonly script: string;
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
    this.script = [
      `echo $$ >> '${path}.pids'`,
      `until [ -e '${path}.open' ]; do [ -e '${path}.pids' ]; sleep 0.02; done`,
      `(exit "$(cat '${path}.open')")`,
    ].join("\n");
  }

  /** The shells that have reached the gate, in order. */
  get pids(): number[] {
    const file = `${this.#path}.pids`;
    return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean).map(Number) : [];
  }

  get launches(): number {
    return this.pids.length;
  }

  async reached(times = 1): Promise<void> {
    await until(() => this.launches >= times, `${this.#path} to be reached ${times} time(s)`);
  }

  /** Lets every shell through, now and later. With a status other than 0, the cell fails with it. */
  release(status = 0): void {
    writeFileSync(`${this.#path}.next`, String(status));
    renameSync(`${this.#path}.next`, `${this.#path}.open`);
  }

  close(): void {
    rmSync(`${this.#path}.open`, { force: true });
  }
}
