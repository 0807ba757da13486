import * as fc from "fast-check";
import { expect, test } from "vitest";
import { asTyped, withBytesOf } from "./bytes.ts";

test("only the edited line of a file with a BOM and mixed endings changes", () => {
  const original = "\uFEFF---\r\nname: a\nmodel: opus\r\n---\r\nBody  ";
  expect(withBytesOf(original, asTyped(original).replace("opus", "haiku\neffort: low"))).toBe(
    "\uFEFF---\r\nname: a\nmodel: haiku\r\neffort: low\r\n---\r\nBody  ",
  );
});

test("what is saved reads as what was typed, and an unedited file is the same", async () => {
  const text = fc.array(fc.constantFrom("a", "b ", "\n", "\r\n", "é")).map((parts) => parts.join(""));
  const holds = (original, other) => {
    expect(withBytesOf(original, asTyped(original))).toBe(original);
    expect(asTyped(withBytesOf(original, asTyped(other)))).toBe(asTyped(other));
  };
  await fc.assert(fc.property(text, text, holds), { seed: 1 });
});
