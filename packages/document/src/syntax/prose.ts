import type { Line } from "./lines.ts";

/**
 * What CommonMark makes of a line.
 * - `flow`: a directive may start here.
 * - `nested`: it follows a `>` or a list marker.
 * - `indented`: four columns or more make it code, or the rest of a paragraph.
 */
export type Setting = "flow" | "nested" | "indented" | "code" | "comment" | "html";

const QUOTE = -1;
const DEEPEST = 64;
const LIST_MARKER = /[-+*](?=[ \t\r\n]|$)|\d{1,9}[.)](?=[ \t\r\n]|$)/y;
const BLOCK_TAGS =
  "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|dialog|dir|div|dl|dt|" +
  "fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|hr|html|iframe|legend|li|link|main|menu|" +
  "menuitem|nav|noframes|ol|optgroup|option|p|param|search|section|summary|table|tbody|td|tfoot|th|thead|title|tr|track|ul";
const COMMENT_END = /-->/;
const BLANK = /^$/;
const HTML_BLOCKS: [start: RegExp, end: RegExp][] = [
  [/^<!--/, COMMENT_END],
  [/^<(?:pre|script|style|textarea)(?:[ \t>]|$)/i, /<\/(?:pre|script|style|textarea)>/i],
  [/^<\?/, /\?>/],
  [/^<!\[CDATA\[/, /\]\]>/],
  [/^<![a-z]/i, />/],
  [new RegExp(`^</?(?:${BLOCK_TAGS})(?:[ \\t>]|/>|$)`, "i"), BLANK],
];
const LONE_TAG =
  /^(?:<[a-z][a-z\d-]*(?:[ \t]+[a-z_:][\w.:-]*(?:[ \t]*=[ \t]*(?:[^\s"'=<>`]+|'[^']*'|"[^"]*"))?){0,200}[ \t]*\/?>|<\/[a-z][a-z\d-]*[ \t]*>)[ \t]*$/i;

/**
 * Follows prose just far enough to know whether a line is in code or HTML: lists and quotes matter only because they
 * end the fences inside them.
 */
export class Prose {
  /** Where the last line's content starts, after its markers. */
  content = 0;
  /** Where the code fence or HTML block that the last line is in began. */
  openedAt = 0;
  /** Quotes, and list items as the columns that their content is indented by. */
  readonly #containers: number[] = [];
  readonly #margin: number;
  #fence: { character: string; length: number } | undefined;
  #htmlEnd: RegExp | undefined;
  #paragraph = false;
  #emptyItem = false;
  #column = 0;
  #base = 0;

  /** `margin` is the indentation of the enclosing cell, which is not counted. */
  constructor(margin: number) {
    this.#margin = margin;
  }

  /** The columns that the last line's lists take up. */
  get margin(): number {
    return this.#base;
  }

  /** What is still open and would run on to the end of the document. */
  get unclosed(): "code" | "comment" | undefined {
    if (this.#fence) return "code";
    return this.#htmlEnd === COMMENT_END ? "comment" : undefined;
  }

  /** The last line was a directive, which is no paragraph and continues none. */
  interrupt(line: Line): void {
    this.#paragraph = false;
    this.#containers.length = this.#continueContainers(line);
  }

  read(line: Line): Setting {
    const containers = this.#containers;
    let matched = this.#continueContainers(line);
    this.#emptyItem = false;
    if (matched < containers.length) this.#fence = this.#htmlEnd = undefined;
    if (this.#fence) {
      const closes = this.#column - this.#base < 4 && line.only(this.#fence.character, this.content);
      if (closes && closes >= this.#fence.length) this.#fence = undefined;
      return "code";
    }
    if (this.#htmlEnd) return this.#readHtml(line, this.#htmlEnd);

    while (matched < DEEPEST && this.#column - this.#base < 4) {
      const opened = this.#openContainer(line, this.#paragraph && matched === containers.length);
      if (opened === undefined) break;
      containers.length = matched++;
      containers.push(opened);
      this.#paragraph = false;
    }
    const setting = this.#readLeaf(line, matched === containers.length);
    // Only the rest of a paragraph may leave out its containers' markers.
    if (!this.#paragraph) containers.length = matched;
    return setting;
  }

  #continueContainers(line: Line): number {
    this.content = line.first;
    this.#column = line.indent;
    this.#base = Math.min(this.#margin, line.indent);
    let matched = 0;
    for (const width of this.#containers) {
      if (width === QUOTE) {
        if (!this.#takeQuote(line)) break;
      } else if (this.content === line.end) {
        if (this.#emptyItem && matched === this.#containers.length - 1) break;
      } else if (this.#column - this.#base >= width) this.#base += width;
      else break;
      matched++;
    }
    return matched;
  }

  #takeQuote(line: Line): boolean {
    if (line.source[this.content] !== ">" || this.#column - this.#base >= 4) return false;
    const after = this.#column + 1;
    this.#skip(line, 1);
    this.#base = Math.min(this.#column, after + 1);
    return true;
  }

  #openContainer(line: Line, interrupting: boolean): number | undefined {
    if (this.#takeQuote(line)) return QUOTE;
    LIST_MARKER.lastIndex = this.content;
    const marker = LIST_MARKER.exec(line.source)?.[0];
    if (marker === undefined) return undefined;
    const rest = line.source.slice(this.content, line.end).trimEnd();
    const empty = rest === marker;
    if (isRule(rest) || (interrupting && (empty || (marker.length > 1 && marker.slice(0, -1) !== "1"))))
      return undefined;
    const after = this.#column + marker.length;
    this.#skip(line, marker.length);
    const width = (empty || this.#column - after > 4 ? after + 1 : this.#column) - this.#base;
    this.#base += width;
    this.#emptyItem = empty;
    return width;
  }

  /** Moves past a marker and the whitespace after it. */
  #skip(line: Line, length: number): void {
    this.#column += length;
    for (this.content += length; this.content < line.end; this.content++) {
      const character = line.source[this.content];
      if (character === " ") this.#column++;
      else if (character === "\t") this.#column += 4 - (this.#column % 4);
      else break;
    }
  }

  #readLeaf(line: Line, contained: boolean): Setting {
    const continuing = this.#paragraph;
    if (this.content < line.end && this.#column - this.#base >= 4) return "indented";
    const plain = this.content === line.first ? "flow" : "nested";
    this.#paragraph = false;
    if (this.content === line.end) return plain;

    const character = line.source.charAt(this.content);
    const length = line.fence(this.content);
    if (length > 0) {
      this.#fence = { character, length };
      this.openedAt = this.content;
      return "code";
    }
    const text = "<#-=*_".includes(character) ? line.source.slice(this.content, line.end) : "";
    if (character === "<") {
      const end = HTML_BLOCKS.find(([start]) => start.test(text))?.[1] ?? (!continuing && LONE_TAG.test(text) && BLANK);
      this.openedAt = this.content;
      if (end) return this.#readHtml(line, end);
    }
    const underline = continuing && contained && /^(?:=+|-+)[ \t]*$/.test(text);
    this.#paragraph = text === "" || !(underline || isRule(text) || /^#{1,6}(?:[ \t]|$)/.test(text));
    return plain;
  }

  #readHtml(line: Line, end: RegExp): Setting {
    this.#htmlEnd = end.test(line.source.slice(this.content, line.end)) ? undefined : end;
    return end === COMMENT_END ? "comment" : "html";
  }
}

function isRule(text: string): boolean {
  return /^(?:-[- \t]*|\*[* \t]*|_[_ \t]*)$/.test(text) && text.replace(/[ \t]/g, "").length >= 3;
}
