import type { Definition, Nodes, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import type { Construct } from "micromark-util-types";
import { boundedInline, tooHardToParse } from "./limits.ts";

/** Link definitions by their normalised label. */
export type Definitions = ReadonlyMap<string, Pick<Definition, "url" | "title">>;
export const NO_DEFINITIONS: Definitions = new Map();

/** A stretch of markdown that reads the same alone as in its document. Its nodes' offsets count from `start`. */
export interface Chunk {
  start: number;
  text: string;
  nodes: RootContent[];
}

export const startOf = (node: Nodes): number => node.position?.start.offset ?? 0;
export const endOf = (node: Nodes): number => node.position?.end.offset ?? 0;

const syntax = gfm();
// The one transform links bare addresses that the syntax missed, and gives those nodes no position.
const trees = gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] }));

/** Tells the parser of labels defined outside the text that it is given. */
function knownLabels(definitions: Definitions): Construct {
  let told = false;
  return {
    tokenize(_effects, _ok, nok) {
      if (!told) for (const label of definitions.keys()) this.parser.defined.push(label.toUpperCase());
      told = true;
      return nok;
    },
  };
}

function asTyped(text: string): RootContent {
  const value = text.trimEnd();
  const point = (offset: number) => ({ line: 1, column: 1, offset });
  return { type: "html", value, position: { start: point(0), end: point(value.length) } };
}

/** Notes what only the text can tell: how a definition was typed, and that a link is a bare address. */
function annotate(node: Nodes, text: string): void {
  if (node.type === "definition" || node.type === "footnoteDefinition") {
    Object.assign(node, { data: { typed: text.slice(startOf(node), endOf(node)) } });
  } else if (node.type === "link" && text[startOf(node)] !== "[") Object.assign(node, { data: { autolink: true } });
  else if ("children" in node) for (const child of node.children) annotate(child, text);
}

function parse(text: string, definitions: Definitions): RootContent[] {
  if (tooHardToParse(text)) return [asTyped(text)];
  const extensions = [syntax, { text: { 91: knownLabels(definitions) } }, boundedInline];
  // The parser would drop a leading BOM, and every offset would be one short.
  const root = fromMarkdown(text.replace(/^\uFEFF/, " "), { extensions, mdastExtensions: trees });
  annotate(root, text);
  return root.children;
}

type Parsed = Map<string, RootContent[]>;
const CACHE_CHARACTERS = 500_000;
/** When `recent` is full it becomes `older`, and what is still in use moves back from there. */
const caches = new WeakMap<Definitions, { characters: number; recent: Parsed; older?: Parsed }>();

/** Top-level nodes of `text`. Equal text gives the same objects, which callers must not change. */
export function parseNodes(text: string, definitions: Definitions): RootContent[] {
  const scope = text.includes("]") ? definitions : NO_DEFINITIONS;
  let cache = caches.get(scope);
  if (!cache || cache.characters > CACHE_CHARACTERS) {
    caches.set(scope, (cache = { characters: 0, recent: new Map(), older: cache?.recent }));
  }
  let nodes = cache.recent.get(text);
  if (!nodes) {
    const known = cache.older?.get(text);
    cache.recent.set(text, (nodes = known ?? parse(text, scope)));
    if (!known) cache.characters += text.length;
  }
  return nodes;
}

/** After a blank line, an unindented line that is no list item starts a new block, unless a fence or HTML is open. */
const BLOCK_BREAK = /\n[ \t]*\r?\n(?=[^\s])(?![-+*]\s|\d{1,9}[.)]\s)/g;

/** Parses in chunks, so that time grows with the length alone and an edit costs one chunk. */
export function parseChunks(source: string, definitions: Definitions): Chunk[] {
  const ends = Array.from(source.matchAll(BLOCK_BREAK), (match) => match.index + match[0].length);
  ends.push(source.length);
  const chunks: Chunk[] = [];
  for (let start = 0, next = 0, reach = 0; start < source.length;) {
    const end = ends[next + reach] ?? source.length;
    const text = source.slice(start, end);
    const nodes = parseNodes(text, definitions);
    const last = nodes.at(-1);
    const stillOpen = (last?.type === "code" || last?.type === "html") && endOf(last) >= text.length - 1;
    if (stillOpen && end < source.length) {
      reach = reach * 2 + 1;
      continue;
    }
    chunks.push({ start, text, nodes });
    [start, next, reach] = [end, next + reach + 1, 0];
  }
  return chunks;
}

const MAY_DEFINE = /^[ \t>]*\[[^\]\n]+\]:/m;
let latestDefinitions = { key: "[]", definitions: NO_DEFINITIONS };

/** The link definitions in some runs of prose. Asked twice running with the same ones, it gives the same map. */
export function collectDefinitions(sources: readonly string[]): Definitions {
  const found = new Map<string, Pick<Definition, "url" | "title">>();
  const visit = (node: Nodes) => {
    if (node.type === "definition" && !found.has(node.identifier)) {
      found.set(node.identifier, { url: node.url, title: node.title });
    } else if ("children" in node && node.type !== "paragraph") node.children.forEach(visit);
  };
  for (const source of sources) {
    if (!source.includes("]:") || !MAY_DEFINE.test(source)) continue;
    for (const chunk of parseChunks(source, NO_DEFINITIONS)) chunk.nodes.forEach(visit);
  }
  if (found.size === 0) return NO_DEFINITIONS;
  const key = JSON.stringify([...found]);
  if (key !== latestDefinitions.key) latestDefinitions = { key, definitions: found };
  return latestDefinitions.definitions;
}
