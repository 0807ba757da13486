import { lineEnding, type Patch, toLf, withEndings } from "@lanebook/document";

/** A source as an editor shows it, with LF endings and no BOM, and the way between offsets in the two. */
export class SourceText {
  readonly text: string;
  readonly #ending: string;
  readonly #bom: boolean;
  /** The offsets in the source of the characters that are not shown. */
  readonly #hidden: number[];

  constructor(source: string) {
    this.text = toLf(source.replace(/^\uFEFF/, ""));
    this.#ending = lineEnding(source);
    this.#hidden =
      this.text.length === source.length ? [] : [...source.matchAll(/^\uFEFF|\r(?=\n)/g)].map(({ index }) => index);
    this.#bom = source.startsWith("\uFEFF");
  }

  toShown(offset: number): number {
    return offset - this.#count((hidden) => hidden < offset);
  }

  toSource(shown: number): number {
    return shown + this.#count((hidden, before) => hidden - before < shown || (before === 0 && this.#bom));
  }

  toPatch(from: number, to: number, text: string): Patch {
    return { start: this.toSource(from), end: this.toSource(to), text: withEndings(text, this.#ending) };
  }

  /** How many hidden characters pass a test that holds for the first few and for none after. */
  #count(test: (offset: number, before: number) => boolean): number {
    let [low, high] = [0, this.#hidden.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (test(this.#hidden[middle] ?? 0, middle)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
