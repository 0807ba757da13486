import { matchAt } from "./references.ts";

/** A `$` in a script, and what bash will do with it. */
export interface Dollar {
  at: number;
  /** Why it stays as typed, if it does. */
  inert?: "single quotes" | "a quoted heredoc";
  /** Where its value would be run as code. */
  evaluated?: "eval" | "arithmetic";
  /** The first word of the command that it is part of. */
  command: string;
  /** It is in double quotes or a heredoc. */
  quoted?: boolean;
  /** It is no `$` but a name in arithmetic, which needs none. */
  bare?: boolean;
  /** For `${`, the offset of the `}` that ends it. */
  close?: number;
}

export interface BashReading {
  dollars: Dollar[];
  exported: string[];
  /** Places where unseen spaces change what runs. */
  slips: { type: "continuation" | "delimiter"; start: number; end: number }[];
}

interface Frame {
  type: "script" | "subshell" | "backticks" | "quotes" | "braces" | "arithmetic" | "heredoc";
  /** Where reading must stop: the end of the script, or of the heredoc that the frame is in. */
  limit: number;
  /** Single quotes are plain characters here. */
  quoted: boolean;
  evaluated: Dollar["evaluated"];
  command: string;
  /** Open parentheses or brackets in arithmetic, and open `case` statements elsewhere. */
  depth: number;
  dollar?: Dollar;
  /** Where to go on after a heredoc. */
  resume?: number;
}

interface Heredoc {
  delimiter: string;
  stripsTabs: boolean;
  expands: boolean;
  command: string;
}

const DEEPEST_HEREDOC = 24;
const MOST_HEREDOCS = 100;
const WORD = /[^\s;&|()<>"'`$\\]+/y;
const HEREDOC = /<<(-?)[ \t]*((?:[^\s;&|()<>"'\\]|\\.|'[^'\n]*'|"[^"\n]*"){1,200})/y;
/** Words after which a command is still to come. */
const PREFIXES = new Set([
  "if",
  "then",
  "elif",
  "else",
  "while",
  "until",
  "do",
  "!",
  "{",
  "time",
  "command",
  "builtin",
]);

/** Follows bash's quoting, without recursion, to find each `$` outside comments and escapes. */
export function readBash(code: string): BashReading {
  const reader = new BashReader(code);
  reader.run();
  return { dollars: reader.dollars, exported: [...reader.exported], slips: reader.slips };
}

class BashReader {
  readonly dollars: Dollar[] = [];
  readonly exported = new Set<string>();
  readonly slips: BashReading["slips"] = [];
  readonly #code: string;
  readonly #outer: Frame[] = [];
  #frame: Frame;
  #at = 0;
  #heredocs: Heredoc[] = [];

  constructor(code: string) {
    this.#code = code;
    this.#frame = { type: "script", limit: code.length, quoted: false, evaluated: undefined, command: "", depth: 0 };
  }

  run(): void {
    while (this.#at < this.#code.length) {
      const frame = this.#frame;
      if (this.#at >= frame.limit) {
        this.#pop(0);
        if (frame.resume !== undefined) this.#readHeredocs(frame.resume);
        continue;
      }
      const character = this.#code.charAt(this.#at);
      if (character === "\\") this.#readEscape();
      else if (character === "$") this.#readDollar();
      else if (character === "`" && frame.type === "backticks") this.#pop(1);
      else if (character === "`") this.#push("backticks", 1);
      else if (frame.type === "heredoc") this.#at++;
      else if (character === '"' && frame.type === "quotes") this.#pop(1);
      else if (character === '"') this.#push("quotes", 1);
      else if (character === "'" && !frame.quoted) this.#readSingleQuotes(false);
      else if (frame.type === "quotes") this.#at++;
      else if (frame.type === "braces") this.#readInBraces(character);
      else if (frame.type === "arithmetic") this.#readInArithmetic(character);
      else this.#readInCommand(character);
    }
  }

  #push(type: Frame["type"], length: number, more?: Partial<Frame>): void {
    const outer = this.#frame;
    const starts = type === "subshell" || type === "backticks";
    this.#outer.push(outer);
    this.#frame = {
      type,
      limit: outer.limit,
      quoted: type === "quotes" || type === "heredoc" || (outer.quoted && !starts),
      evaluated: type === "arithmetic" ? type : starts ? undefined : this.#evaluated(),
      command: starts ? "" : outer.command,
      depth: 0,
      ...more,
    };
    this.#at += length;
  }

  #pop(length: number): void {
    this.#frame = this.#outer.pop() ?? this.#frame;
    this.#at += length;
  }

  #evaluated(): Dollar["evaluated"] {
    const { command, evaluated } = this.#frame;
    return command === "eval" ? "eval" : command === "let" ? "arithmetic" : evaluated;
  }

  #readEscape(): void {
    const spaces = this.#frame.quoted ? undefined : matchAt(/\\[ \t]+(?=\n)/y, this.#code, this.#at);
    if (spaces) this.slips.push({ type: "continuation", start: this.#at, end: this.#at + spaces.length });
    this.#at += 2;
  }

  #readDollar(): void {
    const next = this.#code[this.#at + 1];
    if (next === "(") {
      if (this.#code[this.#at + 2] === "(") this.#push("arithmetic", 3, { depth: 2 });
      else this.#push("subshell", 2);
    } else if (next === "[") this.#push("arithmetic", 2, { depth: 1 });
    else if (next === "'" && !this.#frame.quoted) {
      this.#at++;
      this.#readSingleQuotes(true);
    } else if (next === "$" || next === "#") this.#at += 2;
    else {
      const { command, quoted } = this.#frame;
      const dollar: Dollar = { at: this.#at, evaluated: this.#evaluated(), command, quoted };
      this.dollars.push(dollar);
      if (next === "{") this.#push("braces", 2, { dollar });
      else this.#at++;
    }
  }

  #readSingleQuotes(escapes: boolean): void {
    const { limit, command } = this.#frame;
    let end = this.#at + 1;
    while (end < limit && this.#code[end] !== "'") end += escapes && this.#code[end] === "\\" ? 2 : 1;
    this.#skipInert(this.#at, end, "single quotes", command);
    this.#at = end + 1;
  }

  #skipInert(start: number, end: number, inert: Dollar["inert"], command: string): void {
    for (let at = start; at < end; at++) if (this.#code[at] === "$") this.dollars.push({ at, inert, command });
  }

  #readInBraces(character: string): void {
    if (character !== "}") return void this.#at++;
    if (this.#frame.dollar) this.#frame.dollar.close = this.#at;
    this.#pop(1);
  }

  #readInArithmetic(character: string): void {
    if (/[a-z_]/i.test(character) && !/[\w$]/.test(this.#code.charAt(this.#at - 1))) {
      this.dollars.push({ at: this.#at, bare: true, evaluated: "arithmetic", command: this.#frame.command });
    }
    if (character === "(" || character === "[") this.#frame.depth++;
    else if (character === ")" || character === "]") this.#frame.depth--;
    this.#at++;
    if (this.#frame.depth === 0) this.#pop(0);
  }

  #readInCommand(character: string): void {
    const frame = this.#frame;
    const code = this.#code;
    const startsWord =
      this.#at === 0 ||
      (" \t\n;&|(`".includes(code.charAt(this.#at - 1)) && code[this.#at - 2] !== "\\") ||
      code[this.#at - 1] === "\n";
    if (character === "#" && startsWord) {
      const stops = frame.type === "backticks" ? "\n`" : "\n";
      while (this.#at < frame.limit && !stops.includes(code.charAt(this.#at))) this.#at++;
    } else if (character === "(") {
      if (code[this.#at + 1] === "(") this.#push("arithmetic", 2, { depth: 2 });
      else this.#push("subshell", 1);
    } else if (character === ")" && frame.type === "subshell" && frame.depth === 0) this.#pop(1);
    else if (character === "\n") {
      frame.command = "";
      this.#readHeredocs(this.#at + 1);
    } else if (";&|)".includes(character)) {
      if (frame.command !== "[[") frame.command = "";
      this.#at++;
    } else if (character === "<") this.#readRedirection();
    else {
      const word = matchAt(WORD, code, this.#at);
      if (word && startsWord) this.#readWord(word);
      this.#at += word?.length ?? 1;
    }
  }

  #readWord(word: string): void {
    const frame = this.#frame;
    const assigned = /^[A-Za-z_]\w*(?=\+?=|$)/.exec(word)?.[0];
    if (frame.command === "export" && assigned) this.exported.add(assigned);
    if (frame.command === "[[" && word === "]]") frame.command = word;
    if (frame.command !== "" || PREFIXES.has(word) || (assigned && assigned !== word)) return;
    frame.command = word;
    // A pattern's `)` does not end the subshell that a `case` is in.
    if (word === "case") frame.depth++;
    if (word === "esac" && frame.depth > 0) frame.depth--;
  }

  #readRedirection(): void {
    if (this.#code.startsWith("<<<", this.#at)) return void (this.#at += 3);
    HEREDOC.lastIndex = this.#at;
    const [whole, dash, word] = HEREDOC.exec(this.#code) ?? [];
    this.#at += whole?.length ?? 1;
    if (word === undefined || this.#heredocs.length === MOST_HEREDOCS) return;
    const delimiter = word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3");
    this.#heredocs.push({
      delimiter,
      stripsTabs: dash === "-",
      expands: delimiter === word,
      command: this.#frame.command,
    });
  }

  /** Goes on from the start of a line, through the bodies of the heredocs that the line above announced. */
  #readHeredocs(start: number): void {
    this.#at = start;
    for (let heredoc = this.#heredocs.shift(); heredoc; heredoc = this.#heredocs.shift()) {
      const [limit, resume] = this.#findDelimiter(heredoc);
      if (heredoc.expands) return this.#push("heredoc", 0, { limit, resume, command: heredoc.command });
      this.#skipInert(this.#at, limit, "a quoted heredoc", heredoc.command);
      this.#at = resume;
    }
  }

  /** The start of the line that ends a heredoc, and of the line after it. */
  #findDelimiter({ delimiter, stripsTabs }: Heredoc): [number, number] {
    const { limit } = this.#frame;
    // Each level reads the rest of the script again.
    if (this.#outer.length > DEEPEST_HEREDOC) return [limit, limit];
    let padded: BashReading["slips"][number] | undefined;
    for (let start = this.#at, end = start; start < limit; start = end + 1) {
      end = this.#code.indexOf("\n", start);
      if (end < 0) end = limit;
      const line = this.#code.slice(start, end);
      if ((stripsTabs ? line.replace(/^\t+/, "") : line) === delimiter) return [start, end + 1];
      if (line.trim() === delimiter) padded ??= { type: "delimiter", start, end };
    }
    if (padded) this.slips.push(padded);
    return [limit, limit];
  }
}
