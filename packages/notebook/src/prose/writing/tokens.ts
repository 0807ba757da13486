import type { Code, InlineCode, List, ListItem, Nodes, Parents, PhrasingContent, RootContent, TableRow } from "mdast";
import { decodeString } from "micromark-util-decode-string";
import { endOf, startOf } from "../markdown/parse.ts";
import { isAutolink, isMark, markKey } from "./canonical.ts";
import { delimiterRow, fenceFor, infoOf, markSpelling, separator, wholeSpelling } from "./spelling.ts";

/** One character of content, or one piece of the syntax around it. In order, a text's tokens are that text. */
export interface Token {
  /** What it means. Tokens with equal keys differ only in spelling. */
  key: string;
  role: "text" | "code" | "open" | "close" | "gap" | "line" | "whole";
  /** For all but characters: the kind of node that it belongs to. A gap belongs to the parent. */
  of?: Nodes["type"];
  /** Our spelling, with bare LF for a new line. */
  printed: string;
  /** The file's spelling, if the token is from there. */
  typed?: string;
  /** It had no content after it in the file, so it may lack the space or indentation that content needs. */
  bare?: boolean;
  /** The first number of a list, or what an item's number adds to the one above. */
  count?: number;
}

const LINE_BREAK = /[ \t]*(?:\r\n?|\n)[ \t>]*/y;
const ESCAPE = /\\[!-/:-@[-`{-~]|&(?:#\d{1,7}|#x[\da-f]{1,6}|[\da-z]{1,31});/iy;

/** Walks a tree. Given the text that the tree came from, it also cuts that into each token's spelling. */
export class Tokeniser {
  readonly tokens: Token[] = [];
  readonly #source?: string;
  #cursor: number;
  /** Where in the source the offsets of the present nodes count from. */
  #origin = 0;
  #inTable = false;

  constructor(source?: string, start = 0) {
    this.#source = source;
    this.#cursor = start;
  }

  /** `origins` has an entry for each node, if there is a source. */
  blocks(parent: Nodes["type"], nodes: readonly RootContent[], origins?: readonly number[]): this {
    nodes.forEach((node, index) => {
      this.#origin = origins?.[index] ?? this.#origin;
      this.#gap(parent, nodes[index - 1], node);
      this.#block(node);
    });
    return this;
  }

  /** The token takes the source up to the offset `to`. */
  #put(token: Token, to: number): void {
    if (this.#source !== undefined) {
      token.typed = this.#source.slice(this.#cursor, Math.max(this.#cursor, to));
      this.#cursor += token.typed.length;
    }
    this.tokens.push(token);
  }

  /** Where a sticky pattern ends, if it matches at `from`; otherwise `from`. */
  #past(pattern: RegExp, from = this.#cursor): number {
    pattern.lastIndex = from;
    return this.#source !== undefined && pattern.test(this.#source) ? pattern.lastIndex : from;
  }

  #start(node: Nodes): number {
    return this.#origin + startOf(node);
  }

  #end(node: Nodes): number {
    return this.#origin + endOf(node);
  }

  #contentStart(node: Parents): number {
    return node.children[0] ? this.#start(node.children[0]) : this.#end(node);
  }

  #gap(parent: Nodes["type"], before: RootContent | undefined, node: RootContent): void {
    if (!before) return;
    this.#put(
      { key: `gap ${parent}`, role: "gap", of: parent, printed: separator(parent, before, node) },
      this.#start(node),
    );
  }

  #open(node: Nodes, name: string, printed: string, to: number, more?: Partial<Token>): void {
    const bare = "children" in node && node.children.length === 0;
    this.#put({ key: `<${name}`, role: "open", of: node.type, printed, bare, ...more }, to);
  }

  #close(node: Nodes, name: string, printed = "", to = this.#end(node)): void {
    this.#put({ key: `${name}>`, role: "close", of: node.type, printed }, to);
  }

  #whole(node: Nodes, to = this.#end(node)): void {
    const printed = wholeSpelling(node);
    this.#put({ key: `${node.type} ${printed}`, role: "whole", of: node.type, printed }, to);
  }

  #block(node: RootContent): void {
    switch (node.type) {
      case "paragraph":
      case "heading": {
        const name = node.type === "heading" ? `h${node.depth}` : "p";
        this.#open(node, name, node.type === "heading" ? `${"#".repeat(node.depth)} ` : "", this.#contentStart(node));
        this.#inline(node.children);
        return this.#close(node, name);
      }
      case "blockquote":
        this.#open(node, "quote", "> ", this.#contentStart(node));
        return this.blocks(node.type, node.children).#close(node, "quote");
      case "list":
        return this.#list(node);
      case "code":
        return this.#code(node);
      case "table":
        this.#open(node, "table", "", this.#start(node));
        node.children.forEach((row, index) => {
          this.#gap(node.type, node.children[index - 1], row);
          this.#row(row);
          if (index > 0) return;
          const printed = `\n${delimiterRow(node)}`;
          this.#put({ key: printed, role: "whole", of: "table", printed }, this.#past(/[^\n]*\n[^\r\n]*/y));
        });
        return this.#close(node, "table");
      default:
        return this.#whole(node);
    }
  }

  #list(list: List): void {
    const start = list.ordered ? (list.start ?? 1) : undefined;
    this.#open(list, `list ${start ?? ""}`, "", this.#start(list), { count: start });
    let above = Number.NaN;
    list.children.forEach((item, index) => {
      this.#gap(list.type, list.children[index - 1], item);
      const number = Number.parseInt(this.#source?.slice(this.#cursor, this.#cursor + 12) ?? "");
      this.#item(item, Boolean(list.ordered), Number.isNaN(number - above) ? undefined : number - above);
      above = number;
    });
    this.#close(list, "list");
  }

  #item(item: ListItem, ordered: boolean, count: number | undefined): void {
    const task = item.checked != null;
    const content = task ? this.#past(/[^[]*/y) : this.#contentStart(item);
    this.#open(item, ordered ? "numbered" : "bullet", ordered ? "1. " : "- ", content, { count });
    if (task) {
      const printed = item.checked ? "[x] " : "[ ] ";
      this.#put({ key: printed, role: "whole", of: item.type, printed }, this.#past(/\[[^\]]*\][ \t]?/y));
    }
    this.blocks(item.type, item.children).#close(item, "item");
  }

  #code(code: Code): void {
    const fence = fenceFor(code);
    const opened = this.#past(/[ \t]*(?:`{3}|~{3})[^\r\n]*/y);
    const lines = code.value ? code.value.split(/\r\n?|\n/) : [];
    const indented = opened === this.#cursor || /[ \t]/.test(this.#source?.[this.#start(code)] ?? "");
    const contentOf = (line: string, from: number) => this.#past(/[^\r\n]*/y, from) - line.length;
    const marker = indented ? contentOf(lines[0] ?? "", this.#cursor) : this.#past(/[ \t]*(?:`+|~+)/y);
    this.#open(code, "fence", fence, marker);
    // A token of its own, so that a new language keeps the file's fence.
    const info = infoOf(code);
    this.#put({ key: `info ${info}`, role: "whole", of: "code", printed: info }, indented ? marker : opened);
    lines.forEach((line, index) => {
      const to = indented && index === 0 ? this.#cursor : contentOf(line, this.#past(/\r\n?|\n/y));
      this.#put({ key: "line", role: "line", printed: "\n", bare: line === "" }, to);
      for (const key of line) this.#put({ key, role: "code", printed: key }, this.#cursor + key.length);
    });
    this.#close(code, "fence", `\n${fence}`);
  }

  #row(row: TableRow): void {
    this.#inTable = true;
    this.#open(row, "row", "", this.#start(row));
    for (const cell of row.children) {
      this.#open(cell, "cell", "| ", cell.children.length > 0 ? this.#contentStart(cell) : this.#past(/\|? ?/y));
      this.#inline(cell.children);
      this.#close(cell, "cell", " ", this.#past(/[ \t]*/y));
    }
    this.#close(row, "row", "|");
    this.#inTable = false;
  }

  #inline(nodes: readonly PhrasingContent[], literal = false): void {
    for (const node of nodes) {
      if (node.type === "text") this.#characters(node.value, literal ? "literal" : "text");
      else if (node.type === "inlineCode") this.#inlineCode(node);
      else if (node.type === "break") this.#whole(node, this.#past(/[ \t>]*/y, this.#end(node)));
      else if (!isMark(node)) this.#whole(node);
      else if (isAutolink(node) && this.#contentStart(node) === this.#start(node)) this.#inline(node.children, true);
      else {
        const [open, close] = isAutolink(node) ? ["", ""] : markSpelling(node);
        const name = isAutolink(node) ? "autolink" : markKey(node);
        this.#open(node, name, open, this.#contentStart(node));
        this.#inline(node.children, isAutolink(node));
        this.#close(node, name, close);
      }
    }
  }

  #inlineCode(node: InlineCode): void {
    const [open, close] = markSpelling(node);
    const inner = this.#source?.slice(this.#start(node), this.#end(node)).replace(/^`+|`+$/g, "") ?? "";
    const padded = /^\s/.test(inner) && /\s$/.test(inner) && /\S/.test(inner);
    this.#open(node, "code", open, this.#past(padded ? /`+(?:\r?\n[ \t>]*|.)/y : /`+/y));
    this.#characters(node.value, "code");
    this.#close(node, "code", close);
  }

  #characters(value: string, kind: "text" | "code" | "literal"): void {
    const role = kind === "code" ? "code" : "text";
    for (const character of value.replace(/\r\n?/g, "\n")) {
      const key = character === "\n" ? " " : character;
      const printed = this.#inTable && key === "|" ? "\\|" : key;
      this.#put(
        { key, role, printed },
        this.#source === undefined ? 0 : this.#characterEnd(character, kind === "text"),
      );
    }
  }

  #characterEnd(character: string, mayEscape: boolean): number {
    const [source = "", from] = [this.#source, this.#cursor];
    if (character === "\n" && source[from] !== "&") return this.#past(LINE_BREAK);
    if ((mayEscape || (this.#inTable && character === "|")) && (source[from] === "\\" || source[from] === "&")) {
      const escape = source.slice(from, this.#past(ESCAPE));
      const decoded = decodeString(escape);
      if (decoded !== escape && decoded.startsWith(character)) return from + escape.length;
    }
    return from + character.length;
  }
}

const shapes = new WeakMap<RootContent, string>();

/** Equal for canonical blocks that mean the same. */
export function shapeOf(block: RootContent): string {
  let shape = shapes.get(block);
  if (shape === undefined) {
    shape = new Tokeniser()
      .blocks("root", [block])
      .tokens.map(({ key }) => key)
      .join("\0");
    shapes.set(block, shape);
  }
  return shape;
}
