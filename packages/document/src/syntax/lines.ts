import type { Span } from "../model.ts";

/** A cursor over the lines of a source. It is moved in place, since a document can have millions. */
export class Line {
  start = 0;
  /** The first character that is no space or tab. Equal to `end` on a blank line. */
  first = 0;
  /** Before the line ending. */
  end = 0;
  /** After the line ending. */
  next = 0;
  /** Columns before `first`. */
  indent = 0;
  readonly source: string;
  #feed = -1;
  #carriage = -1;

  constructor(source: string, start: number) {
    this.source = source;
    this.moveTo(start);
  }

  get done(): boolean {
    return this.start >= this.source.length;
  }

  get blank(): boolean {
    return this.first === this.end;
  }

  /** Without indentation. */
  get text(): string {
    return this.source.slice(this.first, this.end);
  }

  /** Without the whitespace at either end. */
  get span(): Span {
    return { start: this.first, end: this.first + this.text.trimEnd().length };
  }

  /** A cursor for looking ahead. */
  fork(): Line {
    return new Line(this.source, this.source.length).#copy(this);
  }

  #copy(other: Line): Line {
    this.#feed = other.#feed;
    this.#carriage = other.#carriage;
    this.moveTo(other.start);
    return this;
  }

  advance(): void {
    this.moveTo(this.next);
  }

  /** Forwards only: the next ending of each sort is remembered, so that a source without one is searched once. */
  moveTo(start: number): void {
    const { source } = this;
    if (this.#feed < start) this.#feed = this.#find("\n", start);
    if (this.#carriage < start) this.#carriage = this.#find("\r", start);
    this.start = start;
    this.end = Math.min(this.#feed, this.#carriage);
    this.next = Math.min(source.length, this.end + (this.#feed === this.#carriage + 1 ? 2 : 1));
    let first = start;
    let indent = 0;
    for (; first < this.end; first++) {
      const code = source.charCodeAt(first);
      if (code === 32) indent++;
      else if (code === 9) indent += 4 - (indent % 4);
      else break;
    }
    this.first = first;
    this.indent = indent;
  }

  #find(ending: string, from: number): number {
    const found = this.source.indexOf(ending, from);
    return found < 0 ? this.source.length : found;
  }

  /** How many times the character at `at` stands there in a row. */
  run(at = this.first): number {
    const code = this.source.charCodeAt(at);
    let end = at;
    while (end < this.end && this.source.charCodeAt(end) === code) end++;
    return end - at;
  }

  /** The length of the run of `character` at `at`, if nothing else is left of the line, or 0. */
  only(character: string, at = this.first): number {
    if (this.source[at] !== character) return 0;
    const length = this.run(at);
    return at + length === this.end || this.source.slice(at + length, this.end).trim() === "" ? length : 0;
  }

  /** The length of the marker, if a code fence opens at `at`, or 0. */
  fence(at = this.first): number {
    const character = this.source[at];
    if (character !== "`" && character !== "~") return 0;
    const length = this.run(at);
    if (length < 3) return 0;
    return character === "`" && this.source.slice(at + length, this.end).includes("`") ? 0 : length;
  }
}
