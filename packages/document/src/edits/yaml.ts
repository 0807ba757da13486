import { isMap, isNode, isScalar, type Pair, parseDocument, stringify, type YAMLMap } from "yaml";
import type { Span } from "../model.ts";
import { lineEnd, lineEnding, lineStart, trimLines, withEndings } from "./lines.ts";
import { insertAt, narrowPatch, type Patch, replace, slice } from "./patch.ts";

export type YamlValue = string | number | boolean | null | YamlValue[] | { [key: string]: YamlValue | undefined };

const ONE_LINE = { collectionStyle: "flow", lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true } as const;

/** On one line. Our values are taken as typed, so a text such as `1.10` needs no quotes. */
function printValue(value: YamlValue, inFlow = false): string {
  if (typeof value === "string") {
    if (/^$|^(~|null)$|\n/i.test(value)) return JSON.stringify(value);
    const printed = stringify(inFlow ? [value] : value, { ...ONE_LINE, schema: "failsafe" }).trimEnd();
    return inFlow ? printed.slice(2, -2) : printed;
  }
  if (Array.isArray(value)) return `[${value.map((item) => printValue(item, typeof item === "string")).join(", ")}]`;
  return stringify(value, ONE_LINE).trimEnd();
}

const isRecord = (value: unknown): value is Record<string, YamlValue | undefined> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A map in block style at the top and the level below, and in flow style further in, as people write frontmatter. */
export function printYaml(map: Record<string, YamlValue | undefined>, blockLevels = 1): string {
  return Object.entries(map)
    .flatMap(([key, value]) => {
      if (value === undefined) return [];
      const nested = blockLevels > 0 && isRecord(value) && printYaml(value, blockLevels - 1);
      return `${printValue(key)}:${nested ? `\n${nested}`.replaceAll("\n", "\n  ") : ` ${printValue(value)}`}`;
    })
    .join("\n");
}

function under(path: readonly string[], value: YamlValue): YamlValue {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}

export function nest([key = "", ...rest]: readonly string[], value: YamlValue): Record<string, YamlValue> {
  return { [key]: under(rest, value) };
}

/** The YAML in one span of a source, to be patched by range: printing it anew would lose the author's layout. */
export class YamlRegion {
  readonly #source: string;
  readonly #span: Span;
  readonly #root?: YAMLMap;
  /** False if the YAML has errors or is not a map. It then takes no patches. */
  readonly editable: boolean;

  constructor(source: string, span: Span) {
    const { contents, errors } = parseDocument(slice(source, span), { schema: "failsafe", logLevel: "silent" });
    this.#source = source;
    this.#span = span;
    this.#root = isMap(contents) ? contents : undefined;
    this.editable = errors.length === 0 && (isMap(contents) || !contents);
  }

  get keys(): string[] {
    return this.#root?.items.map(({ key }) => String(key)) ?? [];
  }

  /** The value at a path, with every scalar as text. */
  get(path: readonly string[]): unknown {
    const value = this.#find(path)?.pair.value;
    return isNode(value) ? value.toJSON() : undefined;
  }

  set(path: readonly string[], value: YamlValue): Patch[] {
    if (!this.editable) return [];
    for (let depth = path.length; depth > 0; depth--) {
      const found = this.#find(path.slice(0, depth));
      if (!found) continue;
      const { pair, map } = found;
      if (depth < path.length && isMap(pair.value)) return [this.#append(pair.value, path.slice(depth), value, 0)];
      return this.#setValue(map, pair, under(path.slice(depth), value), depth === 1 && path.length > 1);
    }
    if (this.#root) return [this.#append(this.#root, path, value, 1)];
    const ending = lineEnding(this.#source);
    return [insertAt(this.#span.end, withEndings(`${printYaml(nest(path, value))}\n`, ending))];
  }

  /** A top-level map goes with its last key. One further in stays, as `{}`, since its name declares something. */
  remove(path: readonly string[]): Patch[] {
    const found = this.editable && this.#find(path);
    if (!found) return [];
    const { map, pair } = found;
    if (map.items.length === 1 && path.length > 1) {
      return path.length === 2 ? this.remove(path.slice(0, 1)) : this.set(path.slice(0, -1), {});
    }
    const own = this.#pairSpan(pair);
    if (!map.flow) {
      const next = this.#source.indexOf("\n", own.end);
      return [replace({ start: lineStart(this.#source, own.start), end: next < 0 ? own.end : next + 1 }, "")];
    }
    const index = map.items.indexOf(pair);
    const [before, after] = [map.items[index - 1], map.items[index + 1]];
    const span = before
      ? { start: this.#pairSpan(before).end, end: own.end }
      : { start: own.start, end: after ? this.#pairSpan(after).start : own.end };
    return [replace(span, "")];
  }

  rename(path: readonly string[], key: string): Patch[] {
    const found = this.editable && this.#find(path);
    const span = found && this.#spanOf(found.pair.key);
    return span ? narrowPatch(this.#source, span, printValue(key, true)) : [];
  }

  #find(path: readonly string[]): { map: YAMLMap; pair: Pair } | undefined {
    let found: { map: YAMLMap; pair: Pair } | undefined;
    let map: unknown = this.#root;
    for (const name of path) {
      if (!isMap(map)) return undefined;
      const pair: Pair | undefined = map.items.find(({ key }) => isScalar(key) && key.value === name);
      if (!pair) return undefined;
      found = { map, pair };
      map = pair.value;
    }
    return found;
  }

  /** Without trailing space, or the comment after it. Absent for an empty value. */
  #spanOf(node: unknown): Span | undefined {
    if (!isNode(node) || !node.range) return undefined;
    const start = this.#span.start + node.range[0];
    const last = isMap(node) && !node.flow ? node.items.at(-1) : undefined;
    if (last) return { start, end: this.#pairSpan(last).end };
    const { length } = this.#source.slice(start, this.#span.start + node.range[1]).trimEnd();
    return length > 0 ? { start, end: start + length } : undefined;
  }

  #pairSpan(pair: Pair): Span {
    const key = this.#spanOf(pair.key) ?? { start: this.#span.start, end: this.#span.start };
    const colon = /^[ \t]*:/.exec(this.#source.slice(key.end, lineEnd(this.#source, key.end)));
    return { start: key.start, end: this.#spanOf(pair.value)?.end ?? key.end + (colon?.[0].length ?? 0) };
  }

  #indentOf(pair: Pair): string {
    const { start } = this.#pairSpan(pair);
    return " ".repeat(start - lineStart(this.#source, start));
  }

  #setValue(map: YAMLMap, pair: Pair, value: YamlValue, asBlock: boolean): Patch[] {
    const source = this.#source;
    const own = this.#pairSpan(pair);
    const keyEnd = this.#spanOf(pair.key)?.end ?? own.start;
    const old = this.#spanOf(pair.value);
    if (asBlock && !map.flow && isRecord(value)) {
      const lines = `:\n${printYaml(value, 0)}`.replaceAll("\n", `${lineEnding(source)}${this.#indentOf(pair)}  `);
      return narrowPatch(source, { start: keyEnd, end: own.end }, lines);
    }
    const text = printValue(value, map.flow);
    if (old && old.start <= lineEnd(source, keyEnd)) return narrowPatch(source, old, text);
    return narrowPatch(source, { start: keyEnd, end: own.end }, `: ${text}`);
  }

  #append(map: YAMLMap, [key = "", ...rest]: readonly string[], value: YamlValue, blockLevels: number): Patch {
    const source = this.#source;
    const inner = under(rest, value);
    const last = map.items.at(-1);
    if (map.flow || !last) {
      const entry = `${printValue(key, true)}: ${printValue(inner, true)}`;
      if (last) return insertAt(this.#pairSpan(last).end, `, ${entry}`);
      return replace(this.#spanOf(map) ?? trimLines(source, this.#span), `{ ${entry} }`);
    }
    const lines = `\n${printYaml({ [key]: inner }, blockLevels)}`;
    const end = lineEnd(source, this.#pairSpan(last).end);
    return insertAt(end, lines.replaceAll("\n", lineEnding(source) + this.#indentOf(last)));
  }
}
