import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { LogRows } from "./rows.ts";

const folder = mkdtempSync(join(tmpdir(), "lanebook-rows-"));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;

function logOf(content) {
  const path = join(folder, `${count++}.log`);
  writeFileSync(path, content);
  return Object.assign(new LogRows(path), { append: (more) => appendFileSync(path, more) });
}

test("a log read in windows while it grows gives back every character", async () => {
  const piece = fc
    .tuple(fc.constantFrom("a", "é", "語", "😀", "\n", "line\n"), fc.integer({ min: 1, max: 30_000 }))
    .map(([text, times]) => text.repeat(times));
  const property = fc.property(fc.array(piece, { maxLength: 6 }), async (pieces) => {
    const log = logOf("");
    for (const more of pieces) {
      log.append(more);
      await log.read(undefined, 1);
    }
    const { total } = await log.read(0, 0);
    let text = "";
    for (let from = 0; from < total; from += 7001) text += (await log.read(from, 7001)).rows.join("");
    return text === pieces.join("");
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a progress bar is one row with its last state, however long it has run", async () => {
  const steps = Array.from({ length: 50_000 }, (_, step) => `step ${step}\r`).join("");
  const log = logOf(`start\r\n${steps}`);
  expect((await log.read(0, 10)).rows).toEqual(["start\n", "step 49999"]);
  log.append("done\nnext\n");
  expect((await log.read(0, 10)).rows).toEqual(["start\n", "done\n", "next\n"]);
});

test("a window starts in the colour that was set before it", async () => {
  const log = logOf(`\x1b[31m\x1b[K${"red\n".repeat(40_000)}\x1b[0mplain\nend`);
  expect(await log.read(39_000, 1)).toMatchObject({ colour: "\x1b[31m", rows: ["red\n"] });
  expect(await log.read(undefined, 1)).toMatchObject({ total: 40_002, colour: "\x1b[0m", rows: ["end"] });
});

test("search finds rows whatever their case and colours, but not text that was overwritten", async () => {
  const log = logOf(`${"filler\n".repeat(20_000)}an \x1b[1mERR\x1b[0mor\nerror\rfine\nlast error`);
  expect(await log.search("Error")).toEqual({ rows: [20_000, 20_002], more: false });
  expect((await log.search("filler")).more).toBe(true);
});

test("a log that does not exist yet is empty, and bytes that are not text still make rows", async () => {
  expect(await new LogRows(join(folder, "none")).read(undefined, 5)).toMatchObject({ total: 0, rows: [] });
  for (const byte of [0x80, 13]) expect((await logOf(Buffer.alloc(200_000, byte)).read(0, 1)).total).toBe(49);
});
