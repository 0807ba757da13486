import * as fc from "fast-check";
import { expect, test } from "vitest";
import { clashesIn, mergeTexts, settle } from "./merge.ts";

test.each([
  ["neighbouring lines", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"],
  ["the same change", "a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"],
  ["an edit and a change of line endings", "a\nb\n", "A\nb\n", "a\r\nb\r\n", "A\r\nb\r\n"],
])("%s merge", (_name, base, mine, theirs, merged) => {
  const merge = mergeTexts(base, mine, theirs);
  expect([clashesIn(merge), settle(merge, () => "both")]).toEqual([[], merged]);
});

test.each([
  ["two edits of a line", "rm a\n", "rm -r a\n", "rm /\n", { mine: "rm -r a\n", theirs: "rm /\n" }],
  ["an edit and a deletion", "a\nb\n", "A\nb\n", "b\n", { mine: "A\n", theirs: "" }],
  ["two insertions in one place", "a\n", "a\nb\n", "a\nc\n", { mine: "b\n", theirs: "c\n" }],
])("%s clash", (_name, base, mine, theirs, clash) => {
  expect(clashesIn(mergeTexts(base, mine, theirs))).toEqual([clash]);
});

test("keeping both sides loses no line that either wrote or that neither removed", async () => {
  const edits = fc.array(fc.constantFrom("keep", "keep", "drop", "change", "add"), { minLength: 8, maxLength: 8 });
  const lines = (side, list) =>
    list.flatMap((edit, at) => ({ keep: [`${at}`], drop: [], change: [side + at], add: [`${at}`, side + at] })[edit]);
  await fc.assert(
    fc.property(edits, edits, (myEdits, theirEdits) => {
      const [base, mine, theirs] = [lines("", Array(8).fill("keep")), lines("m", myEdits), lines("t", theirEdits)];
      const merged = settle(mergeTexts(base.join("\n"), mine.join("\n"), theirs.join("\n")), () => "both").split("\n");
      const owed = [...mine, ...theirs].filter(
        (line) => !base.includes(line) || (mine.includes(line) && theirs.includes(line)),
      );
      expect(merged).toEqual(expect.arrayContaining(owed));
    }),
    { seed: 4, numRuns: 500 },
  );
});
