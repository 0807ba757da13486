import type { RootContent } from "mdast";
import { outerHunk } from "../hunks.ts";
import { type Definitions, parseChunks, startOf } from "../markdown/parse.ts";
import { type CanonicalBlock, canonicalBlocks } from "./canonical.ts";
import { type Placed, print } from "./print.ts";
import { applyRemedies, REMEDIES, type Remedy } from "./remedies.ts";
import { shapeOf, Tokeniser } from "./tokens.ts";
import { transfer } from "./transfer.ts";

export interface RewriteOptions {
  definitions: Definitions;
  /** For new lines. */
  ending: string;
  /** A further test of a text that has the right meaning as markdown. */
  accept?: (text: string) => boolean;
}

export interface Rewritten {
  text: string;
  /** It took escapes or a respelling, which the next keystroke may make needless. */
  remedied: boolean;
}

const shapesOf = (blocks: readonly CanonicalBlock[]) => blocks.map(({ block }) => shapeOf(block));
const tokensOf = (blocks: readonly CanonicalBlock[]) =>
  new Tokeniser().blocks(
    "root",
    blocks.map(({ block }) => block),
  ).tokens;

function read(text: string, definitions: Definitions) {
  const chunks = parseChunks(text, definitions);
  const nodes = chunks.flatMap((chunk) => chunk.nodes);
  return {
    text,
    nodes,
    origins: chunks.flatMap((chunk) => chunk.nodes.map(() => chunk.start)),
    blocks: canonicalBlocks(nodes),
  };
}

/** Ways to write `after` in place of the blocks `before`. Each gives the whole text, and the first changes least. */
function spellings(old: ReturnType<typeof read>, before: CanonicalBlock[], after: CanonicalBlock[], ending: string) {
  const [first = 0, last = -1] = [before[0]?.first, before.at(-1)?.last];
  const [nodes, origins] = [old.nodes.slice(first, last + 1), old.origins.slice(first, last + 1)];
  const start = nodes[0] ? old.text.lastIndexOf("\n", (origins[0] ?? 0) + startOf(nodes[0])) + 1 : old.text.length;
  const typed: Placed[] = new Tokeniser(old.text, start).blocks("root", nodes, origins).tokens;
  const end = typed.reduce((sum, token) => sum + (token.typed?.length ?? 0), start);
  print(typed, ending, (token, indent) => (token.indent = indent));

  const [was, is] = [tokensOf(before), tokensOf(after)];
  return [
    once(() => transfer(typed, was, is, false)),
    once(() => transfer(typed, was, is, true)),
    // This one gives up whatever the file has that the canonical tree does not.
    once(() => transfer(typed, typed, is, false)),
  ].map(
    (merged) => (remedies: Remedy[]) =>
      old.text.slice(0, start) + print(applyRemedies(merged(), remedies), ending) + old.text.slice(end),
  );
}

/**
 * The text nearest to `source` that reads as `wanted`. Only what differs in meaning is written; every other byte stays.
 * Each attempt is parsed again, so the result is never a guess. Undefined if markdown cannot say it.
 */
export function rewrite(
  source: string,
  wanted: readonly RootContent[],
  options: RewriteOptions,
): Rewritten | undefined {
  const old = read(source, options.definitions);
  const target = canonicalBlocks(wanted);
  const shapes = shapesOf(target);
  const hunk = outerHunk(shapesOf(old.blocks), shapes);
  if (!hunk) return { text: source, remedied: false };

  const judged = new Map<string, boolean>();
  const isRight = (text: string): boolean => {
    if (!judged.has(text)) {
      const same = !outerHunk(shapesOf(read(text, options.definitions).blocks), shapes);
      judged.set(text, same && (options.accept?.(text) ?? true));
    }
    return judged.get(text) === true;
  };

  // With a neighbour on each side, the gaps between blocks can change too.
  const oneForOne = hunk.to - hunk.from === 1 && hunk.newTo - hunk.newFrom === 1;
  const attempts = (oneForOne ? [0, 1] : [1]).map((margin) => {
    const from = Math.max(0, hunk.from - margin);
    const [before, after] = [old.blocks.slice(from, hunk.to + margin), target.slice(from, hunk.newTo + margin)];
    return once(() => spellings(old, before, after, options.ending));
  });

  for (const remedies of [[], ...REMEDIES.map((remedy) => [remedy])]) {
    for (const attempt of attempts) {
      for (const spell of attempt()) {
        const text = spell(remedies);
        if (isRight(text)) return { text, remedied: remedies.length > 0 };
      }
    }
  }
  for (const spell of attempts.at(-1)?.() ?? []) {
    const remedies = fewestOf((chosen) => isRight(spell(chosen)));
    if (remedies) return { text: spell(remedies), remedied: true };
  }
  return undefined;
}

/** Adds remedies until they work together, then takes back each that is not needed. */
function fewestOf(works: (remedies: Remedy[]) => boolean): Remedy[] | undefined {
  const enough = REMEDIES.findIndex((_, index) => works(REMEDIES.slice(0, index + 1)));
  if (enough < 0) return undefined;
  return REMEDIES.slice(0, enough).reduceRight(
    (kept, remedy) => {
      const without = kept.filter((each) => each !== remedy);
      return works(without) ? without : kept;
    },
    REMEDIES.slice(0, enough + 1),
  );
}

function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}
