import { endOf, NO_DEFINITIONS, parseChunks } from "./markdown/parse.ts";

/** The last paragraph, list or other block drawn in `prose` whose middle is above `y`, and where it ends in `text`. */
export function blockAbove(prose: Element, text: string, y: number): { bottom: number; offset: number } | undefined {
  // An editor's empty lines are not in the text.
  const drawn = [...prose.querySelectorAll(".markdown > :not([data-lexical-cursor], p:has(> br:only-child))")];
  const boxes = drawn.map((element) => element.getBoundingClientRect());
  const index = boxes.findLastIndex(({ top, height }) => top + height / 2 < y);
  const ends = parseChunks(text, NO_DEFINITIONS).flatMap(({ start, nodes }) =>
    nodes.map((node) => start + endOf(node)),
  );
  const box = boxes[index];
  return box && { bottom: box.bottom, offset: ends[index] ?? text.length };
}
