import {
  applyPatches,
  type Cell,
  createParser,
  type Patch,
  type Pipeline,
  replaceLines,
  trimLines,
  withEndings,
  lineEnding,
} from "@lanebook/document";
import { createStore, type StoreApi } from "zustand";
import { patchesBetween } from "./difference.ts";
import { type Direction, History, type ViewChange } from "./history.ts";
import { type BlockKey, buildOutline, type Outline, type Place, placeAt } from "./outline.ts";

/** Where the caret goes in a block: at one end, at an offset in its text, at a point on screen, or in its title. */
export type Caret = "start" | "end" | "title" | number | { x: number; y: number };

/** Every request for the focus makes a new one, so a block can tell when to move its caret. */
export interface Focus {
  key: BlockKey;
  /** Its editor has the keyboard. Otherwise the block is selected as a whole, and keys are commands. */
  editing: boolean;
  caret?: Caret;
}

export interface DocumentState extends Outline {
  /** Relative to the project. */
  path: string;
  source: string;
  pipeline: Pipeline;
  view: "blocks" | "source";
  focus?: Focus;
  /** Siblings, in document order. Holds the focused block unless that is being edited. */
  selected: BlockKey[];
}

export interface EditOptions {
  /** Names where the typing happens. Typing in one place, without a pause, is undone at once. */
  typing?: string;
  /** Undone and redone along with the patches, of which there may be none. */
  view?: ViewChange;
}

/** An open file. Its source changes only through here, so that one undo stack covers everything. */
export class OpenDocument {
  readonly getState: StoreApi<DocumentState>["getState"];
  readonly getInitialState: StoreApi<DocumentState>["getInitialState"];
  readonly subscribe: StoreApi<DocumentState>["subscribe"];
  readonly #set: StoreApi<DocumentState>["setState"];
  readonly #parser: { parse(source: string): Pipeline };
  readonly #history = new History();

  constructor(path: string, source: string, parser: { parse(source: string): Pipeline }) {
    this.#parser = parser;
    const pipeline = this.#parser.parse(source);
    const store = createStore<DocumentState>(() => ({
      path,
      source,
      pipeline,
      ...buildOutline(pipeline),
      view: "blocks",
      selected: [],
    }));
    this.getState = store.getState;
    this.getInitialState = store.getInitialState;
    this.subscribe = store.subscribe;
    this.#set = store.setState;
  }

  applyPatches(patches: Patch[], options: EditOptions = {}): void {
    if (patches.length === 0 && !options.view) return;
    const { source } = this.getState();
    this.#apply(patches);
    this.#history.record(source, patches, options);
  }

  /** Sets the text of a run of prose, and adds or removes the blank lines around it. */
  editProse(key: BlockKey, text: string, { typing }: { typing?: boolean } = {}): void {
    const { source } = this.getState();
    const place = this.place(key);
    if (!place) return;
    const patches = replaceLines(
      source,
      place.span,
      text.includes("\r") ? text : withEndings(text, lineEnding(source)),
    );
    this.applyPatches(patches, { typing: typing ? key : undefined });
  }

  /** Takes in a change made elsewhere. Undo does not revert it. */
  takeOutsideText(text: string): void {
    const { source } = this.getState();
    if (text === source) return;
    const patches = patchesBetween(source, text);
    this.#history.rebase(source, patches);
    this.#apply(patches);
  }

  setPath(path: string): void {
    this.#set({ path });
  }

  can(direction: Direction): boolean {
    return this.#history.can(direction);
  }

  undo(): void {
    this.#travel("undo");
  }

  redo(): void {
    this.#travel("redo");
  }

  toggleView(): void {
    this.#set(({ view }) => ({ view: view === "source" ? "blocks" : "source" }));
  }

  place(key: BlockKey | undefined): Place | undefined {
    return key === undefined ? undefined : this.getState().byKey.get(key);
  }

  focusedPlace(): Place | undefined {
    return this.place(this.getState().focus?.key);
  }

  focusedCell(): Cell | undefined {
    return this.focusedPlace()?.cell;
  }

  /** Starts editing a block. */
  focusBlock(key: BlockKey, caret: Caret = "end"): void {
    this.#set({ focus: { key, editing: true, caret }, selected: [] });
  }

  /** Selects a block as a whole, or several siblings with the focus on `key`. */
  selectBlock(key: BlockKey, selected: BlockKey[] = [key]): void {
    this.#set({ focus: { key, editing: false }, selected });
  }

  /** Selects a cell and scrolls to it. */
  revealCell(id: string): void {
    const place = this.getState().places.find(({ cell }) => cell?.id === id);
    if (place) this.selectBlock(place.node.key);
  }

  blur(): void {
    this.#set({ focus: undefined, selected: [] });
  }

  /** The nearest block above or below that shows something. The document's last gap counts even when it is empty. */
  neighbour(key: BlockKey, direction: -1 | 1): Place | undefined {
    const { places } = this.getState();
    for (let index = (this.place(key)?.index ?? -1) + direction; ; index += direction) {
      const place = places[index];
      if (!place || place.node.text || index === places.length - 1) return place;
    }
  }

  /** An arrow key has left the block's editor. */
  stepFrom(key: BlockKey, direction: -1 | 1): void {
    const next = this.neighbour(key, direction);
    if (next) this.focusBlock(next.node.key, direction > 0 ? "start" : "end");
  }

  /** Selects the next cell that is not inside the focused one, as after Shift+Enter. */
  advance(): void {
    const from = this.focusedPlace();
    if (!from) return;
    const next = this.getState().places.find(({ cell, span }) => cell && span.start >= from.span.end);
    this.selectBlock((next ?? from).node.key);
  }

  #apply(patches: Patch[]): void {
    if (patches.length === 0) return;
    const before = this.getState();
    const source = applyPatches(before.source, patches);
    const pipeline = this.#parser.parse(source);
    const outline = buildOutline(pipeline, { outline: before, patches, length: before.source.length });
    const lives = (key: BlockKey): boolean => outline.byKey.has(key);
    const focus = before.focus && lives(before.focus.key) ? before.focus : undefined;
    const selected = before.selected.every(lives) ? before.selected : before.selected.filter(lives);
    this.#set({ source, pipeline, ...outline, focus, selected });
  }

  #travel(direction: Direction): void {
    const { source, focus } = this.getState();
    const step = this.#history.take(direction, source);
    if (!step) return;
    this.#apply(step.patches);
    step.view?.[direction]();
    const change = step.patches.find(({ text }) => text.trim()) ?? step.patches[0];
    if (!change) return;

    // Show the change: the caret goes to its end, and a selection to the block that it begins in.
    const state = this.getState();
    const shift = step.patches
      .slice(0, step.patches.indexOf(change))
      .reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
    const start = change.start + shift;
    const place = placeAt(state, start + Math.max(0, change.text.search(/\S/)));
    if (!place) return;
    const { key, text } = place.node;
    if (!focus?.editing) return this.selectBlock(text ? key : (this.neighbour(key, -1)?.node.key ?? key));
    const body = place.cell
      ? (place.cell.syntax.code?.content ?? place.cell.syntax.body)
      : trimLines(state.source, place.span);
    const offset = start + change.text.length - (body?.start ?? Infinity);
    if (offset >= 0) this.focusBlock(key, offset);
    else this.selectBlock(key);
  }
}

export function createDocument(path: string, source: string): OpenDocument {
  return new OpenDocument(path, source, createParser());
}
