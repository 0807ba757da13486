import { type Alias, type Document, isAlias, isMap, isScalar, isSeq, type Node, parseDocument } from "yaml";
import { quote, type Reporter } from "../diagnostics/reporter.ts";
import { LIMITS } from "../limits.ts";
import type { Span } from "../model.ts";
import type { Excerpt } from "./excerpt.ts";

export interface Entry {
  name: string;
  key: Span;
  value: YamlValue;
}

interface Context {
  document: Document;
  excerpt: Excerpt;
  report: Reporter;
  aliases: number;
}

/** A YAML node whose scalars read as they were typed, so that `1.10` and `007` stay so. */
export class YamlValue {
  readonly span: Span;
  readonly #node: unknown;
  readonly #context: Context;

  constructor(node: unknown, fallback: Span, context: Context) {
    const [start, end] = (node as Node | null)?.range ?? [];
    const length = start === undefined ? 0 : context.excerpt.text.slice(start, end).trimEnd().length;
    this.span = start === undefined || length === 0 ? fallback : context.excerpt.locate(start, start + length);
    this.#node = isAlias(node) ? anchorOf(node, context) : node;
    this.#context = context;
  }

  /** Nothing was written. */
  get empty(): boolean {
    return !this.#node || (isScalar(this.#node) && this.#node.value === null && this.#node.source === "");
  }

  get text(): string | undefined {
    const { tag = "" } = (this.#node ?? {}) as Node;
    if (tag.startsWith("!")) {
      this.#context.report.error(
        "bad-yaml",
        this.span,
        `YAML drops ${quote(tag)} from this value.`,
        "Put a value that starts with `!` in quotes.",
      );
    }
    if (this.empty) return "";
    return isScalar(this.#node) ? (this.#node.source ?? String(this.#node.value)) : undefined;
  }

  get items(): YamlValue[] | undefined {
    if (!isSeq(this.#node)) return undefined;
    return this.#node.items.map((item) => new YamlValue(item, this.span, this.#context));
  }

  get isMap(): boolean {
    return isMap(this.#node);
  }

  /** Reports repeated keys, and leaves them out. */
  entries(): Entry[] {
    if (!isMap(this.#node)) return [];
    const entries = new Map<string, Entry>();
    for (const pair of this.#node.items) {
      const { text: name = "", span: key } = new YamlValue(pair.key, this.span, this.#context);
      if (entries.has(name))
        this.#context.report.error("repeated-key", key, `${quote(name)} is set twice.`, "Keep one.");
      else entries.set(name, { name, key, value: new YamlValue(pair.value, key, this.#context) });
    }
    return [...entries.values()];
  }

  /** `undefined` if its aliases never end. */
  toJson(): string | undefined {
    try {
      return JSON.stringify((this.#node as Node).toJS(this.#context.document));
    } catch {
      return undefined;
    }
  }
}

const MOST_ALIASES = 100;

/** Each look-up reads the whole document, and each alias can stand for much of it. */
function anchorOf(alias: Alias, context: Context): unknown {
  const allowed = ++context.aliases <= MOST_ALIASES;
  const node = allowed ? alias.resolve(context.document) : undefined;
  if (node) return node;
  const [start = 0, end = 0] = alias.range ?? [];
  const message = allowed
    ? `YAML takes ${quote(`*${alias.source}`)} for an alias.`
    : `There can be at most ${MOST_ALIASES} YAML aliases.`;
  const fix = allowed ? "Put a value that starts with `*` in quotes." : "Write the values out.";
  context.report.error(allowed ? "bad-yaml" : "limit", context.excerpt.locate(start, end), message, fix);
  return undefined;
}

/** Reads a map of keys, or reports why the text is none. */
export function readYaml(excerpt: Excerpt, what: string, report: Reporter): Entry[] {
  const { text } = excerpt;
  const opening = excerpt.locate(0, Math.max(0, text.indexOf("\n")));
  if (text.length > LIMITS.yamlLength) {
    report.error("limit", opening, `The ${what} can hold at most 1 MB.`, "Keep large values in files of their own.");
    return [];
  }
  // The library's own check for repeated keys takes quadratic time.
  const document = parseDocument(text, { uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const fix =
      error.code === "TAB_AS_INDENT"
        ? "Indent with spaces."
        : "Check the indentation, and put a value in quotes if it holds `: ` or starts with a symbol.";
    const [start, end] = error.pos;
    const span = excerpt.locate(Math.min(start, text.length), Math.min(end, text.length));
    report.error("bad-yaml", span, `The ${what} is not valid YAML: ${error.message}.`, fix);
    return [];
  }
  const root = new YamlValue(document.contents, opening, { document, excerpt, report, aliases: 0 });
  if (!root.isMap && !root.empty) {
    report.error("bad-yaml", opening, `The ${what} is not a list of keys.`, "Write one `key: value` on each line.");
  }
  return root.entries();
}
