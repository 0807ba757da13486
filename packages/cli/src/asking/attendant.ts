import type { AskedQuestion, Key, RunEvent, RunState } from "@lanebook/engine";
import { signed, type CellTerminal, type LiveRun } from "@lanebook/kernel";
import { inertLine } from "../output/inert.ts";
import type { Prompter } from "./prompter.ts";
import { askQuestion } from "./questions.ts";

interface Session {
  ended: AbortController;
  /** What the cell wrote while another had the terminal. Absent once it is its turn. */
  held?: Buffer[];
  lastByte?: number;
}

/** Gives the person's terminal to one question or `interactive` cell at a time. */
export class Attendant {
  readonly #prompter: Prompter;
  readonly #live: () => LiveRun;
  readonly #questions = new Map<string, AbortController>();
  readonly #sessions = new Map<Key, Session>();
  #turns: Promise<void> = Promise.resolve();
  #left = false;

  constructor(prompter: Prompter, live: () => LiveRun) {
    this.#prompter = prompter;
    this.#live = live;
  }

  event(event: RunEvent, run: RunState): void {
    const asked = event.type === "question-asked" && run.questions.get(event.id);
    if (asked) {
      const closed = new AbortController();
      this.#questions.set(asked.id, closed);
      this.#inTurn(() => this.#ask(asked, closed.signal));
    }
    // Answered from another process, timed out or cancelled.
    for (const [id, closed] of this.#questions) {
      if (run.questions.has(id) && event.type !== "run-ended") continue;
      this.#questions.delete(id);
      closed.abort();
    }
    if (event.type === "cell-ended" || event.type === "attempt-failed") this.#detach(event.key);
    if (event.type === "run-ended") for (const key of this.#sessions.keys()) this.#detach(key);
  }

  attach(key: Key, terminal: CellTerminal): void {
    const session: Session = { ended: new AbortController(), held: [] };
    this.#sessions.set(key, session);
    terminal.resize(this.#prompter.screen.columns, this.#prompter.screen.rows);
    this.#inTurn(() => this.#connect(key, terminal, session));
  }

  /** Whether the bytes were an `interactive` cell's, which go to the terminal as they are. */
  takesOutput(key: Key, chunk: Uint8Array): boolean {
    const session = this.#sessions.get(key);
    if (!session) return false;
    session.lastByte = chunk.at(-1);
    if (session.held) session.held.push(Buffer.from(chunk));
    else this.#prompter.screen.stream.write(chunk);
    return true;
  }

  /** Settles once the terminal is as we found it. */
  idle(): Promise<void> {
    return this.#turns;
  }

  #inTurn(turn: () => Promise<void>): void {
    this.#turns = this.#turns.then(turn);
  }

  async #ask(asked: AskedQuestion, signal: AbortSignal): Promise<void> {
    // Claude cannot be parked in the middle of its work, so its prompts are still asked.
    if (signal.aborted || (this.#left && asked.question.kind === "approval")) return;
    await this.#prompter.forgetTypedKeys();
    if (signal.aborted) return;
    const live = this.#live();
    const decision = await askQuestion(this.#prompter, asked, live.state.instances.get(asked.key)?.title, signal);
    if (signal.aborted) return;
    if (decision) return void live.answer(asked.id, signed(decision));
    if (asked.question.kind !== "approval") return void live.answer(asked.id, signed({ decision: "reject" }));
    this.#left = true;
    live.leave();
  }

  #detach(key: Key): void {
    this.#sessions.get(key)?.ended.abort();
    this.#sessions.delete(key);
  }

  async #connect(key: Key, terminal: CellTerminal, session: Session): Promise<void> {
    const { screen, style } = this.#prompter;
    const { signal } = session.ended;
    screen.write(`${style.dim(`── ${inertLine(key)} has the terminal ──`)}\n`);
    const takeBack = screen.lend();
    for (const chunk of session.held ?? []) screen.stream.write(chunk);
    session.held = undefined;
    if (!signal.aborted) {
      const decoder = new TextDecoder();
      const forward = (keys: Buffer): void => terminal.write(decoder.decode(keys, { stream: true }));
      const resize = (): void => terminal.resize(screen.columns, screen.rows);
      process.stdin.setRawMode(true).on("data", forward).resume();
      screen.stream.on("resize", resize);
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      screen.stream.off("resize", resize);
      process.stdin.off("data", forward).pause().setRawMode(false);
    }
    // A program that was killed may have left its colours on and the cursor hidden.
    screen.stream.write(`\x1b[0m\x1b[?25h${(session.lastByte ?? 0x0a) === 0x0a ? "" : "\n"}`);
    takeBack();
  }
}
