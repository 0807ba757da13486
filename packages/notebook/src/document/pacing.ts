import { commitTyping, holdTyping } from "../prose/typing.ts";

/** Where an edit takes longer than this to parse, typing reaches the document at a pause instead of at each key. */
const BUDGET_MS = 4;
const PAUSE_MS = 250;
const LONGEST_HOLD_MS = 5000;

/** Carries an editor's typing to the document, as often as the document's size allows. */
export class Pacer {
  readonly #doc: { editMs: number };

  #held?: { since: number; timer: ReturnType<typeof setTimeout> };

  constructor(doc: { editMs: number }) {
    this.#doc = doc;
  }

  /** The editor is ahead of the document, and must not be set back to it. */
  get ahead(): boolean {
    return this.#held !== undefined;
  }

  typed(write: () => void): void {
    if (!this.#held) commitTyping();
    if (!this.#held && this.#doc.editMs < BUDGET_MS) return write();
    const since = this.#held?.since ?? performance.now();
    clearTimeout(this.#held?.timer);
    const wait = Math.min(PAUSE_MS, since + LONGEST_HOLD_MS - performance.now());
    this.#held = { since, timer: setTimeout(commitTyping, wait) };
    holdTyping(() => {
      clearTimeout(this.#held?.timer);
      this.#held = undefined;
      write();
    });
  }
}

/** Brings the document up to date before anything else can happen to it. Returns the function that stops it. */
export function commitTypingOnLeave(): () => void {
  const stop = new AbortController();
  for (const type of ["pointerdown", "focusout"])
    addEventListener(type, commitTyping, { capture: true, signal: stop.signal });
  return () => stop.abort();
}
