import { oneOf, quote, type Reporter } from "../diagnostics/reporter.ts";
import { isContainer, KIND_NAMES } from "../kinds/table.ts";
import { LIMITS } from "../limits.ts";
import type { Kind, Span } from "../model.ts";
import { BodyScanner } from "./body.ts";
import { Line } from "./lines.ts";
import { disguisedCell, hasOurOptions, intendedKind, type Marker, markerAt } from "./markers.ts";
import type { Chunk } from "./outline.ts";
import { Prose, type Setting } from "./prose.ts";

/** The document, or a container that is still open. */
interface Frame {
  chunk: Chunk | undefined;
  /** The columns before its closing line that do not count as indentation. */
  margin: number;
  prose: Prose;
  /** The colons of other tools' open directives, whose closing lines are not ours. */
  foreign: number[];
  /** The last line that looked like a cell but was inside a code fence or a comment. */
  hidden: Span | undefined;
  /** A line has been reported that has a closing line of its own, which is then no second mistake. */
  excused: number;
}

/** Finds the cells, in document order, in one pass over the lines from `start`. */
export function scan(source: string, start: number, report: Reporter): Chunk[] {
  return new Scanner(source, start, report).run();
}

class Scanner {
  readonly #line: Line;
  readonly #report: Reporter;
  readonly #chunks: Chunk[] = [];
  readonly #outer: Frame[] = [];
  #frame = frameFor(undefined, 0);
  readonly #strays: Span[] = [];
  /** A `<!--` that markdown does not take as the start of a comment block, and how many cells came before it. */
  #looseComment: { at: number; cells: number } | undefined;
  #refused = false;

  constructor(source: string, start: number, report: Reporter) {
    this.#line = new Line(source, start);
    this.#report = report;
  }

  run(): Chunk[] {
    const line = this.#line;
    while (!line.done && !this.#refused) this.#readLine();
    if (this.#refused) return [];
    for (; this.#frame.chunk; this.#leave()) {
      this.#checkHidden();
      this.#finish(this.#frame.chunk, false);
    }
    this.#checkHidden();
    for (const span of this.#chunks.length > 0 ? this.#strays : []) {
      this.#report.error(
        "stray-closing",
        span,
        "This line closes no cell, so a cell above it ended early or never began.",
        "Give a cell more colons than any line inside it, and close every code fence. If nothing is missing, remove this line.",
      );
    }
    return this.#chunks;
  }

  #readLine(): void {
    const line = this.#line;
    const frame = this.#frame;
    const setting = frame.prose.read(line);
    const colons = line.only(":");
    const marker = colons > 0 ? undefined : markerAt(line, frame.prose.content);
    if (colons >= 3) return this.#readClosing(colons, setting);
    if (marker?.kind && setting === "flow") return this.#readCell(marker, marker.kind);
    if (marker) this.#readOther(marker, setting);
    else if (!line.blank && setting !== "code" && setting !== "comment") this.#readText();
    line.advance();
  }

  #readCell(marker: Marker, kind: Kind): void {
    const line = this.#line;
    const { chunk: parent, prose } = this.#frame;
    const opening = line.span;
    if (this.#overLimit(opening)) return;
    prose.interrupt(line);
    const chunk: Chunk = {
      kind,
      colons: marker.colons,
      indent: line.indent,
      lines: { start: line.start, end: line.next },
      opening,
      name: marker.nameSpan,
      header: marker.rest,
      inner: undefined,
      optionsFence: undefined,
      body: undefined,
      fences: [],
      looseText: undefined,
      closing: undefined,
      broken: false,
      parent,
      children: [],
    };
    this.#chunks.push(chunk);
    parent?.children.push(chunk);
    line.advance();
    if (marker.colons === 2) return;

    chunk.inner = { start: line.start, end: line.start };
    const body = new BodyScanner(chunk, line, prose.margin, this.#report);
    body.readOptions();
    if (isContainer(kind)) {
      this.#outer.push(this.#frame);
      this.#frame = frameFor(chunk, prose.margin);
    } else this.#finish(chunk, body.readBody(parent?.colons ?? Infinity));
  }

  #overLimit(span: Span): boolean {
    const fix = "Move some of them to another file, and run that with a `pipeline` cell.";
    if (this.#chunks.length === LIMITS.cells) {
      this.#report.error("limit", span, `A document can hold at most ${LIMITS.cells.toLocaleString("en")} cells.`, fix);
    } else if (this.#outer.length > LIMITS.nesting) {
      this.#report.error("limit", span, `Cells can be nested at most ${LIMITS.nesting} deep.`, fix);
    } else return false;
    this.#refused = true;
    return true;
  }

  #readClosing(colons: number, setting: Setting): void {
    const line = this.#line;
    const frame = this.#frame;
    const { chunk } = frame;
    const closesCell = chunk !== undefined && colons >= chunk.colons && line.indent - frame.margin < 4;
    const foreign = frame.foreign.at(-1) ?? Infinity;
    if (setting === "flow") frame.prose.interrupt(line);

    if (setting === "code" || setting === "comment") {
      if (closesCell) this.#reportEarly(chunk, setting === "code" ? "a code fence" : "a comment");
    } else if (closesCell && foreign >= chunk.colons && colons >= foreign) {
      frame.foreign.pop();
      this.#reportEarly(chunk, "another directive");
    } else if (closesCell) {
      // A longer line than the cell needs may be its container's, and then the cell has none.
      this.#finish(chunk, colons === chunk.colons || colons < (chunk.parent?.colons ?? Infinity));
      return this.#leave();
    } else if (colons >= foreign) frame.foreign.pop();
    else if (frame.excused > 0) frame.excused--;
    else if (setting === "flow") this.#strays.push(line.span);
    line.advance();
  }

  #reportEarly(chunk: Chunk, inside: string): void {
    chunk.broken = true;
    this.#report.error(
      "closed-early",
      this.#line.span,
      `This line is inside ${inside}, but it closes the \`${chunk.kind}\` around it.`,
      `Open and close the \`${chunk.kind}\` with ${this.#line.run() + 1} colons.`,
    );
  }

  /** A directive's opening line that starts none of our cells. */
  #readOther(marker: Marker, setting: Setting): void {
    const frame = this.#frame;
    const span = { start: frame.prose.content, end: this.#line.span.end };
    if (setting === "code" || setting === "comment") {
      if (marker.kind) frame.hidden = span;
      return;
    }
    if (marker.kind) {
      const [where, fix] = MISPLACED[setting === "html" || setting === "nested" ? setting : "indented"];
      this.#report.error("not-a-cell", span, `This looks like a cell, but it is ${where} and would not run.`, fix);
      if (marker.colons > 2 && setting !== "nested") frame.excused++;
      return;
    }
    const meant = setting === "flow" && intendedKind(marker);
    if (meant || (setting === "flow" && hasOurOptions(marker))) {
      this.#report.error(
        "unknown-kind",
        marker.name ? marker.nameSpan : span,
        marker.name
          ? `There is no kind of cell named ${quote(marker.name)}.`
          : "This cell has no kind after its colons.",
        meant ? `Did you mean ${quote(meant)}?` : `Use ${oneOf(KIND_NAMES)}.`,
      );
    }
    // `::: warning` and `:::tip Title` are plain paragraphs to remark.
    if (setting === "flow" && /^:+\w[\w-]*(?:[[{]|\s*$)/.test(this.#line.text)) frame.prose.interrupt(this.#line);
    if (marker.colons > 2) frame.foreign.push(marker.colons);
  }

  #readText(): void {
    const line = this.#line;
    const disguise = disguisedCell(line, this.#frame.prose.content);
    if (disguise) {
      this.#report.error("not-a-cell", line.span, "This looks like a cell, but would not run.", disguise);
      this.#frame.excused++;
    }
    if (!line.text.includes("--")) return;
    const text = line.text.replace(/`[^`]*`/g, (code) => " ".repeat(code.length));
    const [opens, closes] = [text.lastIndexOf("<!--"), text.lastIndexOf("-->")];
    const loose = this.#looseComment;
    if (loose && closes >= 0 && opens < 0 && loose.cells < this.#chunks.length) {
      this.#report.error(
        "ambiguous-comment",
        { start: loose.at, end: loose.at + 4 },
        "This comment does not switch off the cells inside it.",
        "Put `<!--` on a line of its own, after a blank line.",
      );
    }
    if (opens > closes) this.#looseComment = { at: line.first + opens, cells: this.#chunks.length };
    else if (closes >= 0) this.#looseComment = undefined;
  }

  #checkHidden(): void {
    const { prose, hidden } = this.#frame;
    if (!prose.unclosed || !hidden || hidden.start < prose.openedAt) return;
    const code = prose.unclosed === "code";
    this.#report.error(
      `unclosed-${prose.unclosed}`,
      { start: prose.openedAt, end: prose.openedAt + (code ? 3 : 4) },
      `This ${code ? "code fence" : "comment"} is never closed, so it hides the cells below it.`,
      code ? "Close it with a line like the one that opens it." : "Close it with `-->`.",
    );
  }

  /** Ends a cell at the cursor, and takes the line if it is the cell's closing one. */
  #finish(chunk: Chunk, closed: boolean): void {
    const line = this.#line;
    if (chunk.inner) chunk.inner.end = line.start;
    if (closed) {
      chunk.closing = line.span;
      line.advance();
      this.#checkFences(chunk);
    } else if (!chunk.broken) {
      chunk.broken = true;
      const bodiless = !chunk.body && !chunk.optionsFence && (chunk.kind === "git" || chunk.kind === "pipeline");
      const close = `End it with a line of ${chunk.colons} colons`;
      const fix = bodiless ? `${close}, or open it with \`::${chunk.kind}\`, which needs none.` : `${close}.`;
      this.#report.error("unclosed-cell", chunk.opening, `This ${chunk.kind} cell is never closed.`, fix);
    }
    chunk.lines.end = line.start;
  }

  #checkFences(chunk: Chunk): void {
    const longest = chunk.children.reduce((most, child) => Math.max(most, child.colons), 0);
    if (longest < chunk.colons) return;
    this.#report.error(
      "equal-fences",
      chunk.opening,
      `This \`${chunk.kind}\` needs more colons than the cells inside it, or their closing line closes it too.`,
      `Open and close it with ${longest + 1} colons.`,
    );
  }

  #leave(): void {
    this.#frame = this.#outer.pop() ?? this.#frame;
  }
}

const MISPLACED = {
  html: ["part of the HTML above it", "Put a blank line between the HTML and the cell."],
  nested: [
    "inside a quote or a list marker",
    "Start it on a line of its own, or put it in a code fence if it is an example.",
  ],
  indented: ["indented too far", "Indent it by three spaces at most, or put it in a code fence if it is an example."],
} as const;

function frameFor(chunk: Chunk | undefined, margin: number): Frame {
  return { chunk, margin, prose: new Prose(chunk?.indent ?? 0), foreign: [], hidden: undefined, excused: 0 };
}
