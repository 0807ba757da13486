import type { Cell, Patch, Pipeline } from "@lanebook/document";
import { create } from "zustand";
import { afterPaint } from "../ui/loadable.tsx";
import { PAUSE_MS } from "./keystrokes.ts";
import type { BlockKey } from "./outline.ts";
import type { OpenDocument } from "./store.ts";

/** By what an edit costs to write, typing reaches the document before its key is painted, just after, or at a pause. */
const BEFORE_PAINT_MS = 0.5;
const AFTER_PAINT_MS = 4;
const LONGEST_HOLD_MS = 2000;
const LONGEST_COMPOSITION_MS = 60_000;

/** What an editor shows and the document does not hold yet. */
export interface Typing {
  /** What `write` would change. It changes nothing itself, so that a draft can be kept without a parse. */
  patches(): Patch[];
  write(): void;
}

/** Typing that edits a cell as it is by then, if it is still there. `where` names it for undo. */
export function typingIn(
  doc: OpenDocument,
  key: BlockKey,
  where: string,
  edit: (pipeline: Pipeline, cell: Cell) => Patch[],
): Typing {
  function patches(): Patch[] {
    const cell = doc.place(key)?.cell;
    return cell ? edit(doc.getState().pipeline, cell) : [];
  }
  return { patches, write: () => doc.applyPatches(patches(), { typing: where }) };
}

interface Held {
  doc: OpenDocument;
  pacer: Pacer;
  typing: Typing;
  since: number;
}

/** Only one editor has the keyboard, so only one is ever ahead of its document. */
export const useHeldTyping = create<{ held?: Held }>(() => ({}));
let timer: ReturnType<typeof setTimeout> | undefined;

function release(): Held | undefined {
  const { held } = useHeldTyping.getState();
  clearTimeout(timer);
  if (held) useHeldTyping.setState({ held: undefined });
  return held;
}

/** Call it before reading the document's text to save, run or merge it. */
export function commitTyping(): void {
  release()?.typing.write();
}

/** What the typing that is being held back would change in the document. */
export function heldPatches(doc: OpenDocument): Patch[] {
  const { held } = useHeldTyping.getState();
  return held?.doc === doc ? held.typing.patches() : [];
}

/** Carries an editor's typing to the document, as often as the document's size allows. */
export class Pacer {
  readonly #doc: OpenDocument;
  readonly #costMs: () => number;

  constructor(doc: OpenDocument, costMs = () => doc.editMs) {
    this.#doc = doc;
    this.#costMs = costMs;
  }

  /** The editor is ahead of the document, and must not be set back to it. */
  get ahead(): boolean {
    return useHeldTyping.getState().held?.pacer === this;
  }

  /** `composing`: an input method is in the middle of a word, which a write would break off. */
  typed(typing: Typing, { composing = false } = {}): void {
    if (!this.ahead) commitTyping();
    if (!composing && this.#costMs() < BEFORE_PAINT_MS) {
      release();
      return typing.write();
    }
    const now = performance.now();
    const since = useHeldTyping.getState().held?.since ?? now;
    clearTimeout(timer);
    timer = setTimeout(commitTyping, composing ? LONGEST_COMPOSITION_MS : PAUSE_MS);
    const held = { doc: this.#doc, pacer: this, typing, since };
    useHeldTyping.setState({ held });
    const isDue = this.#costMs() < AFTER_PAINT_MS || now - since > LONGEST_HOLD_MS;
    if (isDue && !composing) afterPaint(() => useHeldTyping.getState().held === held && commitTyping());
  }

  /** The editor has written what it held, or has given it up. */
  forget(): void {
    if (this.ahead) release();
  }
}

/** Brings the document up to date before anything else can happen to it. Returns the function that stops it. */
export function commitTypingOnLeave(): () => void {
  const stop = new AbortController();
  for (const type of ["pointerdown", "focusout"])
    addEventListener(type, commitTyping, { capture: true, signal: stop.signal });
  return () => stop.abort();
}
