import { tmpdir } from "node:os";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { Spool } from "./spool.ts";

test("a reader that comes late gets everything in order, and little waits in memory", async () => {
  const stream = new PassThrough();
  const spool = new Spool(stream, tmpdir());
  const chunks = Array.from({ length: 200 }, (_, index) => Buffer.alloc(50_000, index));
  for (const chunk of chunks.slice(0, 150)) spool.write(chunk);
  expect(stream.writableLength).toBeLessThan(3e6);

  const late = chunks.slice(150);
  const read = [];
  let length = 0;
  await new Promise((resolve) => {
    stream.on("data", (piece) => {
      read.push(Buffer.from(piece));
      length += piece.length;
      if (late.length > 0) spool.write(late.shift());
      if (length === 200 * 50_000) resolve(undefined);
    });
  });
  expect(Buffer.concat(read).equals(Buffer.concat(chunks))).toBe(true);
});
