import type { Construct, Extension, State, TokenizeContext } from "micromark-util-types";

/** The parser's time grows with the square of the marks in one paragraph, so later ones are left as text. */
const MARKS_PER_PARAGRAPH = 500;
const MARKS = "*_~[]<";

const MAX_NESTING = 24;
const MAX_INDENT = 160;
const MAX_BLOCK_LINES = 5000;
const MAX_BLOCK_LENGTH = 200_000;

const marksSeen = new WeakMap<TokenizeContext, number>();

const surplusMark: Construct = {
  tokenize(effects, ok, nok) {
    let seen = marksSeen.get(this) ?? 0;
    return (mark) => {
      const run: State = (code) => {
        if (code === mark) {
          seen++;
          effects.consume(code);
          return run;
        }
        marksSeen.set(this, seen);
        effects.exit("data");
        return seen > MARKS_PER_PARAGRAPH ? ok(code) : nok(code);
      };
      effects.enter("data");
      return run(mark);
    };
  },
};

export const boundedInline: Extension = {
  text: Object.fromEntries(Array.from(MARKS, (mark) => [mark.charCodeAt(0), surplusMark])),
};

const tooDeep = new RegExp(
  String.raw`^(?:[ \t]{0,8}(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){${MAX_NESTING}}(?![-* \t]*$)`,
  "m",
);
const tooIndented = new RegExp(String.raw`^(?: {${MAX_INDENT}}|\t{${MAX_INDENT / 4}})[ \t]*[-+*\d>]`, "m");

const isHeapOfAddresses = (word: string) => word.length > 200 && word.split(/www\.|:\/\//i, 21).length > 20;

/** Whether a block would stall the parser or overflow its stack. Such a block is shown as it was typed. */
export function tooHardToParse(text: string): boolean {
  return (
    text.length > MAX_BLOCK_LENGTH ||
    text.split("\n", MAX_BLOCK_LINES + 1).length > MAX_BLOCK_LINES ||
    tooDeep.test(text) ||
    tooIndented.test(text) ||
    text.split(/\s+/).some(isHeapOfAddresses)
  );
}
