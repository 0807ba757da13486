import type { InstanceState, Key } from "@lanebook/engine";
import { inertLine, mayHoldControls, settledLines } from "../output/inert.ts";
import { Spool } from "../output/spool.ts";
import { type Style, styleFor } from "../output/style.ts";
import { prefixLines } from "./lines.ts";
import { type Remark, type RunView, withReason } from "./view.ts";

/** For pipes and files: `[id] output` and `id: what happened`, in one order. */
export class PlainView implements RunView {
  readonly style: Style;
  readonly #spool: Spool;
  /** The cell whose line is written but not yet ended. */
  #open?: Key;

  constructor(stream: NodeJS.WriteStream, spoolFolder: string) {
    this.style = styleFor(stream);
    this.#spool = new Spool(stream, spoolFolder);
  }

  update(): void {}

  output({ key }: InstanceState, lines: Buffer): void {
    if (this.#spool.gone) return;
    if (this.#open !== key) this.#endLine();
    const plain = mayHoldControls(lines) ? Buffer.from(settledLines(lines.toString(), false)) : lines;
    if (plain.length === 0) return;
    this.#spool.write(prefixLines(plain, Buffer.from(`[${inertLine(key)}] `), this.#open === key));
    this.#open = plain.at(-1) === 0x0a ? undefined : key;
  }

  remark({ instance, headline, figures, reason }: Remark): void {
    const details = figures.length > 0 ? ` (${figures.join(", ")})` : "";
    this.say(inertLine(`${instance.key}: ${withReason(headline, reason)}${details}`));
  }

  say(text: string): void {
    this.#endLine();
    this.#spool.write(`${text}\n`);
  }

  close(): void {
    this.#endLine();
    this.#spool.flush();
  }

  #endLine(): void {
    if (this.#open !== undefined) this.#spool.write("\n");
    this.#open = undefined;
  }
}
