import { ChangeSet } from "@codemirror/state";
import { invertPatches, type Patch, shiftOf, sortPatches } from "@lanebook/document";

/** A change to something other than the text, such as where a node of the graph stands. */
export interface ViewChange {
  undo: () => void;
  redo: () => void;
}

/** One press of undo or redo. */
export interface Step {
  patches: Patch[];
  view?: ViewChange;
}

export type Direction = "undo" | "redo";

const PAUSE_MS = 1000;
const DEPTH = 2000;

export function toChanges(patches: readonly Patch[], length: number): ChangeSet {
  const specs = sortPatches(patches).map(({ start, end, text }) => ({ from: start, to: end, insert: text }));
  // With a separator given, a carriage return is a character like any other.
  return ChangeSet.of(specs, length, "\n");
}

function toPatches(changes: ChangeSet): Patch[] {
  const patches: Patch[] = [];
  changes.iterChanges((start, end, _from, _to, text) => patches.push({ start, end, text: text.toString() }));
  return patches;
}

/** The one undo stack of a document. */
export class History {
  #stacks: Record<Direction, Step[]> = { undo: [], redo: [] };
  #typing?: { where: string; at: number };

  can(direction: Direction): boolean {
    return this.#stacks[direction].length > 0;
  }

  /** Notes that `patches` are being applied to `source`. Typing in one place, without a pause, is one step. */
  record(source: string, patches: Patch[], { typing, view }: { typing?: string; view?: ViewChange }): void {
    const { undo } = this.#stacks;
    const at = Date.now();
    const last = undo.at(-1);
    const inverse = invertPatches(source, patches);
    if (last && typing !== undefined && this.#typing?.where === typing && at - this.#typing.at < PAUSE_MS) {
      const length = source.length + shiftOf(patches);
      last.patches = toPatches(toChanges(inverse, length).compose(toChanges(last.patches, source.length)));
    } else if (undo.push({ patches: inverse, view }) > DEPTH) undo.shift();
    this.#typing = typing === undefined ? undefined : { where: typing, at };
    this.#stacks.redo = [];
  }

  /** Takes the next step in that direction, for the caller to apply to `source`. */
  take(direction: Direction, source: string): Step | undefined {
    const step = this.#stacks[direction].pop();
    this.#typing = undefined;
    const opposite = this.#stacks[direction === "undo" ? "redo" : "undo"];
    if (step) opposite.push({ patches: invertPatches(source, step.patches), view: step.view });
    return step;
  }

  /**
   * Moves every step over a change that someone else made to `source`, so that undo never reverts theirs. A step
   * that would cut into their change is dropped, and with it those that can only follow it.
   */
  rebase(source: string, patches: Patch[]): void {
    this.#typing = undefined;
    for (const direction of ["undo", "redo"] as const) {
      const kept: Step[] = [];
      let theirs = toChanges(patches, source.length);
      for (const step of this.#stacks[direction].toReversed()) {
        const others = toPatches(theirs);
        if (step.patches.some((own) => others.some((other) => own.start < other.end && other.start < own.end))) break;
        const ours = toChanges(step.patches, theirs.length);
        kept.push({ ...step, patches: toPatches(ours.map(theirs)) });
        theirs = theirs.map(ours, true);
      }
      this.#stacks[direction] = kept.reverse();
    }
  }
}
