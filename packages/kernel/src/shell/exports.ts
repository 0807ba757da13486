export type Variables = Map<string, string>;

export interface Report {
  exported: Variables;
  /** Variables that the code has set and is yet to export. */
  local: Variables;
}

/** Lists the names that sourced files have assigned. */
const SOURCED = "__lanebook_sourced";

const DECLARATION = /(?:declare -(\S+)|export(?: -(\w+))?) (\w+)(=?)/y;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", E: "\x1b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function closingQuote(text: string, quote: string, from: number): number {
  for (let at = text.indexOf(quote, from); at >= 0; at = text.indexOf(quote, at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function readValue(text: string, at: number): { bytes: string; end: number } | undefined {
  if (text[at] === '"') {
    const end = closingQuote(text, '"', at + 1);
    return { bytes: text.slice(at + 1, end).replace(/\\(["$`\\])/g, "$1"), end };
  }
  if (!text.startsWith("$'", at)) return undefined;
  const end = closingQuote(text, "'", at + 2);
  const unescape = (_: string, octal: string | undefined, letter: string) =>
    octal ? String.fromCharCode(parseInt(octal, 8)) : (ESCAPES[letter] ?? letter);
  return { bytes: text.slice(at + 2, end).replace(/\\(?:([0-7]{1,3})|(.))/gs, unescape), end };
}

/** Reads what `export -p` and `declare -p` print. `text` has a character for each byte, as bash escapes bytes. */
export function parseReport(text: string): Report {
  const report: Report = { exported: new Map(), local: new Map() };
  for (let at = 0; at < text.length;) {
    DECLARATION.lastIndex = at;
    const [head, flags = "x", posixFlags = "", name = "", equals] = DECLARATION.exec(text) ?? [""];
    const value = equals ? readValue(text, at + head.length) : undefined;
    // An array reaches no child, so it is not an export.
    if (value && !/a/i.test(flags + posixFlags) && (name === SOURCED || !NEVER_CARRIED.test(name))) {
      const decoded = /[\x80-\xff]/.test(value.bytes) ? Buffer.from(value.bytes, "latin1").toString() : value.bytes;
      (flags.includes("x") ? report.exported : report.local).set(name, decoded);
    }
    at = text.indexOf("\n", value?.end ?? at) + 1 || text.length;
  }
  for (const name of report.local.get(SOURCED)?.split(" ") ?? []) {
    const value = report.local.get(name);
    if (value !== undefined) report.exported.set(name, value);
  }
  return report;
}

/** Reads what `export -pf` prints, into the variables by which bash hands functions to its children. */
export function parseFunctions(text: string): Variables {
  const functions = Buffer.from(text, "latin1").toString();
  const found = functions.matchAll(/^([\w:.-]+) (\(\) [^]*?)\ndeclare -f\w* \1$/gm);
  return new Map([...found].map(([, name, body = ""]) => [`BASH_FUNC_${name}%%`, body.replace("\n", "")]));
}

export function functionIn(variable: string): string | undefined {
  return /^BASH_FUNC_([\w:.-]+)%%$/.exec(variable)?.[1];
}

/** What bash or the runner sets for each shell anew. */
const NEVER_CARRIED =
  /^(_|(OLD)?PWD|SHLVL|PS[124]|IFS|OPT(IND|ERR)|SHELLOPTS|BASH(OPTS|PID|_VERSION|_ARGV0|_XTRACEFD)?|PPID|RANDOM|SECONDS|LINENO|LANEBOOK_(RUN|CELL|TREE_\w+)|__lanebook_\w+)$/;

export const isShellName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

/** What a cell changed. `restated` names count even if their value is the one that the cell was given. */
export function changedExports(before: Variables, after: Variables, restated: string[]): Record<string, string | null> {
  const changes: [string, string | null][] = [];
  for (const [name, value] of after) {
    if (before.get(name) !== value || restated.includes(name)) changes.push([name, value]);
  }
  for (const name of before.keys()) if (!after.has(name) && isShellName(name)) changes.push([name, null]);
  return Object.fromEntries(changes.filter(([name]) => !NEVER_CARRIED.test(name)));
}
