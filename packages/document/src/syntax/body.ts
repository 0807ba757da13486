import type { Reporter } from "../diagnostics/reporter.ts";
import type { Fence } from "../model.ts";
import type { Line } from "./lines.ts";
import { markerAt } from "./markers.ts";
import { type Chunk, isOptionsFence } from "./outline.ts";

/** How far to look for the end of a code fence, to choose between two messages. */
const LOOKAHEAD_LINES = 300;
const LANGUAGE = /[ \t]*([^\s{]*)/y;

/** Reads the lines of a cell, which ends at its first closing line whatever that line is in. */
export class BodyScanner {
  readonly #chunk: Chunk;
  readonly #line: Line;
  readonly #margin: number;
  readonly #report: Reporter;

  constructor(chunk: Chunk, line: Line, margin: number, report: Reporter) {
    this.#chunk = chunk;
    this.#line = line;
    this.#margin = margin;
    this.#report = report;
  }

  /** Moves past blank lines and the options fence, if the body starts with one. */
  readOptions(): void {
    const line = this.#line;
    while (!line.done && line.blank) line.advance();
    if (!this.#opensFence() || !isOptionsFence(line.source, this.#openFence())) return;
    this.#chunk.optionsFence = this.#readFence();
  }

  /** Leaves the cursor on the closing line, or on the line that shows that there is none. Says which. */
  readBody(enclosingColons: number): boolean {
    const chunk = this.#chunk;
    const line = this.#line;
    let commented = false;
    let nested = false;
    while (!line.done) {
      if (line.blank) {
        line.advance();
        continue;
      }
      if (this.#closes(line)) return line.run() === chunk.colons || line.run() < enclosingColons;
      const marker = markerAt(line, line.first);
      if (marker?.kind && line.indent - chunk.indent < 4) {
        if (marker.colons === 2 || marker.colons >= chunk.colons) return false;
        if (!nested) this.#reportNested();
        nested = true;
      }
      chunk.body ??= { start: line.start, end: line.next };
      if (!commented && this.#opensFence()) chunk.fences.push(this.#readFence());
      else {
        if (commented || line.text.startsWith("<!--")) commented = !line.text.includes("-->");
        else chunk.looseText ??= line.span;
        line.advance();
      }
      chunk.body.end = line.start;
    }
    return false;
  }

  #closes(line: Line): boolean {
    return line.only(":") >= this.#chunk.colons && line.indent - this.#margin < 4;
  }

  #opensFence(): boolean {
    return this.#line.fence() > 0 && this.#line.indent - this.#chunk.indent < 4;
  }

  #openFence(): Fence {
    const line = this.#line;
    const marker = { start: line.first, end: line.first + line.run() };
    LANGUAGE.lastIndex = marker.end;
    const length = LANGUAGE.exec(line.source)?.[1]?.length ?? 0;
    const end = length > 0 ? LANGUAGE.lastIndex : marker.end;
    return {
      span: { start: line.first, end: line.end },
      marker,
      language: { start: end - length, end },
      content: { start: line.next, end: line.next },
      indent: line.indent,
    };
  }

  #readFence(): Fence {
    const line = this.#line;
    const fence = this.#openFence();
    const character = line.source.charAt(line.first);
    const length = line.run();
    const ends = (at: Line) => at.only(character) >= length && at.indent - this.#chunk.indent < 4;
    let early = false;
    for (line.advance(); !line.done && !ends(line); line.advance()) {
      if (early || !this.#closes(line)) continue;
      const ahead = line.fork();
      for (let left = LOOKAHEAD_LINES; left > 0 && !ahead.done && ahead.fence() === 0; left--) ahead.advance();
      early = ends(ahead) && this.#closesAfter(ahead);
      if (!early) break;
      this.#reportEarly();
    }
    fence.content.end = fence.span.end = line.start;
    if (ends(line)) {
      fence.span.end = line.first + line.run();
      line.advance();
    } else {
      const fix = `End the code with a line of ${character.repeat(Math.min(length, 20))}.`;
      this.#report.error("unclosed-code", fence.marker, "This code fence is never closed.", fix);
      this.#chunk.broken = true;
    }
    return fence;
  }

  /** Whether the next line of colons closes the cell. If it does not, the fence's seeming end is another cell's. */
  #closesAfter(ahead: Line): boolean {
    for (let left = LOOKAHEAD_LINES; left > 0 && !ahead.done; left--, ahead.advance()) {
      if (ahead.text.startsWith("::")) return this.#closes(ahead);
    }
    return false;
  }

  #reportEarly(): void {
    const longer = this.#line.run() + 1;
    this.#report.error(
      "closed-early",
      this.#line.span,
      `This line of colons closes the ${this.#chunk.kind} cell in the middle of its code.`,
      `Open and close the cell with ${longer} colons, and any cell around it with more.`,
    );
  }

  #reportNested(): void {
    this.#chunk.broken = true;
    this.#report.error(
      "misplaced-cell",
      this.#line.span,
      `This cell would never run: it is inside the body of a cell of kind \`${this.#chunk.kind}\`.`,
      "Close the outer cell first, or put this in a code fence if it is only an example.",
    );
  }
}
