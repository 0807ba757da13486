import type { Pipeline, Span } from "../model.ts";
import { parsePipeline } from "../parse.ts";
import { applyPatches, narrowPatch, type Patch, sortPatches } from "./patch.ts";

/** A stretch of the first source that is still there, or text that was put in. */
type Piece = Span | string;

const lengthOf = (piece: Piece): number => (typeof piece === "string" ? piece.length : piece.end - piece.start);

function cut(piece: Piece, from: number, to: number): Piece {
  return typeof piece === "string" ? piece.slice(from, to) : { start: piece.start + from, end: piece.start + to };
}

/** Edits that each need to see the one before, and that come out as one set of patches to the first source. */
export class EditSeries {
  /** As it stands after the edits so far. */
  pipeline: Pipeline;
  readonly #first: string;
  #pieces: Piece[];

  constructor(pipeline: Pipeline) {
    this.pipeline = pipeline;
    this.#first = pipeline.source;
    this.#pieces = [{ start: 0, end: pipeline.source.length }];
  }

  /** What the patches would give, without taking them. */
  preview(patches: Patch[]): Pipeline {
    return patches.length === 0 ? this.pipeline : parsePipeline(applyPatches(this.pipeline.source, patches));
  }

  apply(patches: Patch[]): void {
    const next: Piece[] = [];
    let [index, offset] = [0, 0];
    const keep = (start: number, end: number): void => {
      for (let piece = this.#pieces[index]; piece !== undefined && offset < end; piece = this.#pieces[++index]) {
        const [from, to] = [Math.max(0, start - offset), Math.min(lengthOf(piece), end - offset)];
        if (from < to) next.push(cut(piece, from, to));
        if (to < lengthOf(piece)) return;
        offset += lengthOf(piece);
      }
    };
    let done = 0;
    for (const { start, end, text } of sortPatches(patches)) {
      keep(done, start);
      next.push(text);
      done = end;
    }
    keep(done, Infinity);
    this.#pieces = next;
    this.pipeline = this.preview(patches);
  }

  patches(): Patch[] {
    const patches: Patch[] = [];
    let [done, text] = [0, ""];
    for (const piece of [...this.#pieces, { start: this.#first.length, end: this.#first.length }]) {
      if (typeof piece === "string") text += piece;
      else {
        patches.push(...narrowPatch(this.#first, { start: done, end: piece.start }, text));
        [done, text] = [piece.end, ""];
      }
    }
    return patches;
  }
}
