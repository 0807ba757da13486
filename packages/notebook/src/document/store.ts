import {
  applyPatches,
  type Cell,
  createParser,
  type Diagnostic,
  type Patch,
  type Pipeline,
  bodyLocator,
  replaceLines,
  shiftOf,
  type Span,
  trimLines,
  withEndings,
  lineEnding,
} from "@lanebook/document";
import { createStore, type StoreApi } from "zustand";
import { patchesBetween } from "./difference.ts";
import { followEdit } from "./findings.ts";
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
  /** The keyboard is already inside the block, as after a click on its output, so nothing should move. */
  stay?: boolean;
}

export interface DocumentState extends Outline {
  /** Relative to the project. */
  path: string;
  source: string;
  pipeline: Pipeline;
  /** The last change to the source was made elsewhere. */
  changedOutside?: boolean;
  view: "blocks" | "source";
  /** It outlives a block that is taken away from under the caret, so that typing does not turn into commands. */
  focus?: Focus;
  /** Siblings, in document order. Holds the focused block unless that is being edited. */
  selected: BlockKey[];
  /** A request to move the Source view's caret. */
  sourceCaret?: { offset: number };
}

export interface EditOptions {
  /** Names where the typing happens. Typing in one place, without a pause, is undone at once. */
  typing?: string;
  /** Undone and redone along with the patches, of which there may be none. */
  view?: ViewChange;
}

const FIRST_PARSE_FACTOR = 10;

/** An open file. Its source changes only through here, so that one undo stack covers everything. */
export class OpenDocument {
  readonly getState: StoreApi<DocumentState>["getState"];
  readonly getInitialState: StoreApi<DocumentState>["getInitialState"];
  readonly subscribe: StoreApi<DocumentState>["subscribe"];
  readonly #set: StoreApi<DocumentState>["setState"];
  readonly #parser = createParser();
  readonly #history = new History();
  #findings: Diagnostic[] = [];
  /** How long the source took to parse, which is about what the next edit will cost. */
  editMs: number;

  constructor(path: string, source: string) {
    const started = performance.now();
    const pipeline = this.#parser.parse(source);
    // A first parse has nothing to reuse.
    this.editMs = (performance.now() - started) / FIRST_PARSE_FACTOR;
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

  /** Applies an edit to a cell as it is now, if it is still there. */
  editCell(key: BlockKey, edit: (pipeline: Pipeline, cell: Cell) => Patch[], options?: EditOptions): void {
    const cell = this.place(key)?.cell;
    if (cell) this.applyPatches(edit(this.getState().pipeline, cell), options);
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
    this.#apply(patches, true);
  }

  /** What the kernel found wrong with the files that the present source names. They show as its own problems do. */
  setFindings(findings: Diagnostic[]): void {
    if (JSON.stringify(findings) === JSON.stringify(this.#findings)) return;
    this.#findings = findings;
    const outline = this.getState();
    this.#set(buildOutline(outline.pipeline, { outline, patches: [], length: outline.source.length }, findings));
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
    if (this.getState().view === "source") this.#set({ view: "blocks" });
    else this.showSource(this.focusedPlace()?.span.start ?? 0);
  }

  /** The Source view has no focused block, or a key could run a cell that cannot be seen to be selected. */
  showSource(offset: number): void {
    this.#set({ view: "source", focus: undefined, selected: [], sourceCaret: { offset } });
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

  /** Notes that the keyboard or the pointer has gone into a block, outside its editor. */
  enterBlock(key: BlockKey): void {
    const { selected } = this.getState();
    this.#set({ focus: { key, editing: false, stay: true }, selected: selected.includes(key) ? selected : [key] });
  }

  /** Selects the sibling blocks that a span of the source covers. */
  selectSpan({ start, end }: Span): void {
    const state = this.getState();
    const first = placeAt(state, start);
    if (!first) return;
    const keys = state.places
      .filter(({ parent, span, node }) => parent === first.parent && span.start < end && start < span.end && node.text)
      .map(({ node }) => node.key);
    this.selectBlock(first.node.key, keys);
  }

  /** Asks for the same focus again, without moving the caret. */
  refocus(): void {
    this.#set(({ focus }) => ({
      focus: focus && { key: focus.key, editing: focus.editing, caret: focus.caret === "title" ? "title" : undefined },
    }));
  }

  /** Puts the caret at an offset of the source if an editor shows it, and otherwise selects the block there. */
  revealOffset(offset: number, place: Place | undefined = placeAt(this.getState(), offset)): void {
    const { source, pipeline, view } = this.getState();
    if (view === "source") return this.#set({ sourceCaret: { offset } });
    if (!place) return;
    const caret = place.cell
      ? bodyLocator(pipeline, place.cell)(offset)
      : Math.max(0, offset - trimLines(source, place.span).start);
    if (caret === undefined || (place.node.type === "cell" && place.node.children.length > 0))
      this.selectBlock(place.node.key);
    else this.focusBlock(place.node.key, caret);
  }

  /** Selects a cell and scrolls to it. */
  revealCell(id: string): void {
    const place = this.getState().places.find(({ cell }) => cell?.id === id);
    if (place && this.getState().view === "source") this.revealOffset(place.span.start);
    else if (place) this.selectBlock(place.node.key);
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

  /** Selects the next cell that is not inside the focused one, as after Shift+Enter, or goes to the page's end. */
  advance(): void {
    const from = this.focusedPlace();
    if (!from) return;
    const { places } = this.getState();
    // Staying on the last cell would run it again at the next press, and take what is typed for commands.
    const { node } = places.find(({ cell, span }) => cell && span.start >= from.span.end) ?? places.at(-1) ?? from;
    if (node.text) this.selectBlock(node.key);
    else this.focusBlock(node.key, "end");
  }

  #apply(patches: Patch[], changedOutside = false): void {
    if (patches.length === 0) return;
    const started = performance.now();
    const before = this.getState();
    const source = applyPatches(before.source, patches);
    const pipeline = this.#parser.parse(source);
    const { length } = before.source;
    this.#findings = followEdit(this.#findings, patches, length);
    const outline = buildOutline(pipeline, { outline: before, patches, length }, this.#findings);
    const lives = (key: BlockKey): boolean => outline.byKey.has(key);
    const focus =
      before.focus && (lives(before.focus.key) || (changedOutside && before.focus.editing)) ? before.focus : undefined;
    const selected = before.selected.every(lives) ? before.selected : before.selected.filter(lives);
    this.editMs = performance.now() - started;
    this.#set({ source, pipeline, changedOutside, ...outline, focus, selected });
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
    const start = change.start + shiftOf(step.patches.slice(0, step.patches.indexOf(change)));
    const state = this.getState();
    const place = placeAt(state, start + Math.max(0, change.text.search(/\S/)));
    if (focus?.caret === "title" && focus.key === place?.node.key) return;
    if (focus?.editing || state.view === "source") return this.revealOffset(start + change.text.length, place);
    const shown = place?.node.text ? place : place && this.neighbour(place.node.key, -1);
    if (shown) this.selectBlock(shown.node.key);
  }
}

export function createDocument(path: string, source: string): OpenDocument {
  return new OpenDocument(path, source);
}
