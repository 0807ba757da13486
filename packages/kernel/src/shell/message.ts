import { quote } from "./bash.ts";

/** Bash takes quadratic time to parse a long word with many quotes, so longer values are not parsed at all. */
const LONGEST_QUOTED = 2000;

/** What a waiting bash reads: the length of some commands in bytes, the commands, and the long values they take. */
export class Message {
  #commands: string[] = [];
  #values: string[] = [];

  run(...commands: string[]): void {
    this.#commands.push(...commands);
  }

  assign(name: string, value: string): void {
    if (value.length <= LONGEST_QUOTED) return this.run(`${name}=${quote(value)}`);
    this.run(`__lanebook_take ${name} ${Buffer.byteLength(value)}`);
    this.#values.push(value);
  }

  toString(): string {
    const commands = this.#commands.join("\n");
    return `${Buffer.byteLength(commands)}\n${commands}${this.#values.join("")}`;
  }
}
