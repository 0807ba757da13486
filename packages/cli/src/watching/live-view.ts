import type { InstanceState, Key, RunState } from "@lanebook/engine";
import { pad, truncateStart, widthOf } from "../output/columns.ts";
import { inertLine, mayHoldControls, settledLines } from "../output/inert.ts";
import { STATUS_LOOKS, type Style, styleFor } from "../output/style.ts";
import { progressLines } from "./progress.ts";
import type { Screen } from "./screen.ts";
import { type Remark, type RunView, withReason } from "./view.ts";

const ROOM_FOR_INNER_KEYS = 14;
const KIND_COLOURS = { ai: "magenta", git: "yellow", approval: "magenta" } as const;

/** For a terminal: output beside a gutter of ids, above the live progress. */
export class LiveView implements RunView {
  readonly style: Style;
  readonly #screen: Screen;
  readonly #unfinished = new Map<Key, () => string>();
  #run?: RunState;
  #measured = false;
  #longestKey = 0;

  constructor(screen: Screen) {
    this.#screen = screen;
    this.style = styleFor(screen.stream);
    screen.showProgress(() => this.#progress());
  }

  update(run: RunState): void {
    this.#run = run;
    if (this.#measured || run.instances.size === 0) return;
    this.#measured = true;
    for (const { key, kind } of run.instances.values()) {
      // The keys of items and rounds are not known yet. Leaving room for them keeps the gutter from jumping.
      const room = kind === "each" || kind === "loop" || kind === "pipeline" ? ROOM_FOR_INNER_KEYS : 0;
      this.#longestKey = Math.max(this.#longestKey, key.length + room);
    }
  }

  output(instance: InstanceState, lines: Buffer): void {
    const gutter = `${this.#gutter(instance)} ${this.style.dim("│")} `;
    const keepColours = this.style.coloured && instance.kind !== "ai";
    const text = mayHoldControls(lines) ? settledLines(lines.toString(), keepColours) : lines.toString();
    this.#screen.write(`${gutter}${text.replace(/\n$/, "").split("\n").join(`\n${gutter}`)}\n`);
  }

  unfinished(key: Key, peek: () => string): void {
    this.#unfinished.set(key, peek);
  }

  remark({ instance, tone, headline, figures, reason }: Remark): void {
    if (tone === "running" && !reason) return;
    if (tone !== "running" && tone !== "warning") this.#unfinished.delete(instance.key);
    const { style } = this;
    const { icon, colour } = STATUS_LOOKS[tone === "warning" ? "interrupted" : tone];
    const words =
      tone === "succeeded"
        ? inertLine([instance.title ?? "done", reason].filter(Boolean).join(": "))
        : style[colour](inertLine(withReason(headline, reason)));
    const tail = figures.length > 0 ? `  ${style.dim(inertLine(figures.join(" · ")))}` : "";
    this.#screen.write(`${this.#gutter(instance)} ${style[colour](icon)} ${words}${tail}\n`);
  }

  say(text: string): void {
    this.#screen.write(`${text}\n`);
  }

  close(): void {
    this.#screen.endProgress();
  }

  #gutter({ key, kind }: InstanceState): string {
    const name = inertLine(key);
    const most = Math.max(8, Math.floor(this.#screen.columns / 3));
    this.#longestKey = Math.max(this.#longestKey, widthOf(name));
    const colour = kind in KIND_COLOURS ? KIND_COLOURS[kind as keyof typeof KIND_COLOURS] : "cyan";
    return this.style[colour](pad(truncateStart(name, most), Math.min(most, this.#longestKey)));
  }

  #progress(): string[] {
    if (!this.#run) return [];
    const { columns, rows } = this.#screen;
    const lastWords = (key: Key): string => settledLines(this.#unfinished.get(key)?.() ?? "", false);
    return progressLines(this.#run, { now: Date.now(), columns, rows, style: this.style, lastWords });
  }
}
