import { type Definitions, parseChunks } from "../markdown/parse.ts";
import { type Token, Tokeniser } from "../writing/tokens.ts";

const LEAVES = new Set(["paragraph", "heading", "tableCell", "code"]);

/** How many characters `caret.ts` counts for a token. */
function widthOf({ role, of = "text", key, printed }: Token, previous: Token | undefined, inLeaf: boolean): number {
  if (role === "text" || role === "code") return key.length;
  if (role === "line") return previous?.role === "open" ? 0 : 1;
  if (role !== "whole") return role === "close" && LEAVES.has(of) ? 1 : 0;
  if (of === "table" || of === "listItem") return 0;
  return /^image|break$/i.test(of) ? 1 : printed.length + (inLeaf ? 0 : 1);
}

/** Where an offset in the source of some prose falls in its visible text. */
export function visibleOffset(text: string, offset: number, definitions: Definitions): number {
  const chunks = parseChunks(text, definitions).filter(({ start }) => start <= offset);
  const origins = chunks.flatMap((chunk) => chunk.nodes.map(() => chunk.start));
  const { tokens } = new Tokeniser(text).blocks(
    "root",
    chunks.flatMap((chunk) => chunk.nodes),
    origins,
  );
  let [read, seen, inLeaf] = [0, 0, false];
  for (const [index, token] of tokens.entries()) {
    const length = token.typed?.length ?? 0;
    const width = widthOf(token, tokens[index - 1], inLeaf);
    if (read + length >= offset)
      return seen + Math.min(offset - read, width - (inLeaf && token.role !== "close" ? 0 : Math.min(width, 1)));
    if (LEAVES.has(token.of ?? "")) inLeaf = token.role === "open";
    read += length;
    seen += width;
  }
  return seen;
}
