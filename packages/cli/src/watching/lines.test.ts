import * as fc from "fast-check";
import { expect, test } from "vitest";
import { LineBuffer, prefixLines } from "./lines.ts";

test("however bytes are cut into chunks, each line comes out whole, with one prefix", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "é", "界", " "), minLength: 1, maxLength: 60 });
  const law = fc.property(text, fc.integer({ min: 1, max: 9 }), (written, size) => {
    const bytes = Buffer.from(written);
    const buffer = new LineBuffer();
    const pieces = [];
    for (let at = 0; at < bytes.length; at += size) pieces.push(buffer.take(bytes.subarray(at, at + size)));
    const shown = [...pieces, buffer.flush()]
      .filter(({ length }) => length > 0)
      .map((lines) => prefixLines(lines, Buffer.from("[é] "), false).toString());
    expect(shown.join("")).toBe(written.replace(/.*\n|.+/g, "[é] $&"));
  });
  await fc.assert(law, { seed: 1 });
});

test("a line without end is let out in whole characters", () => {
  const bytes = Buffer.from("界".repeat(200_000));
  const buffer = new LineBuffer();
  const first = buffer.take(bytes.subarray(0, 500_000)).toString();
  expect(first).toMatch(/^界+$/);
  expect(first + buffer.take(bytes.subarray(500_000)) + buffer.flush()).toBe(bytes.toString());
});

test("a prefix stays text, and bytes that are not text stay as they are", () => {
  const [prefix, line] = [Buffer.from("[é $& $$ $`] "), Buffer.of(0xff, 0x0a)];
  expect(prefixLines(Buffer.concat([line, line]), prefix, true)).toEqual(Buffer.concat([line, prefix, line]));
});
