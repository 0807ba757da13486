import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { REFERENCE_LIMIT_BYTES, type Stamp } from "@lanebook/engine";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import { logPath, logSize, readLogRange } from "../../logs/files.ts";
import { readLogText } from "../../logs/outputs.ts";
import type { Kernel } from "../kernel.ts";
import { runOf } from "../runs/feed.ts";
import { findRun } from "../runs/launch.ts";
import { count } from "../runs/schemas.ts";
import { query } from "../validation.ts";
import { LogRows } from "./rows.ts";

const READERS_KEPT = 64;
const MOST_ROWS = 1000;
/** The notebook draws a log of this size whole, and so gets more of its rows than it asked for. */
const SMALL_LOG_BYTES = 32 * 1024;
/** A terminal that is further behind than this skips ahead: it would scroll the rest away unseen. */
const TAIL_BYTES = 512 * 1024;

const stamp = z.string().check(z.regex(/^[\w-]+\/\d+\.\d+$/));

export const logRoutes = (kernel: Kernel) => {
  const { home } = kernel.store;
  /** The least recently used come first. */
  const readers = new Map<Stamp, LogRows>();

  function ours(given: { stamp: Stamp }): Stamp {
    findRun(kernel, runOf(given.stamp));
    return given.stamp;
  }

  function readerOf(log: Stamp): LogRows {
    const reader = readers.get(log) ?? new LogRows(logPath(home, log));
    readers.delete(log);
    readers.set(log, reader);
    for (const oldest of readers.keys()) if (readers.size > READERS_KEPT) readers.delete(oldest);
    return reader;
  }

  return new Hono()
    .get("/rows", query(z.object({ stamp, from: z.optional(count), count })), async (c) => {
      const asked = c.req.valid("query");
      const isSmall = asked.from === undefined && logSize(home, ours(asked)) <= SMALL_LOG_BYTES;
      const rows = isSmall ? MOST_ROWS : Math.min(asked.count, MOST_ROWS);
      const window = await readerOf(ours(asked)).read(asked.from, rows);
      kernel.feed.watchLog(asked.stamp, window.bytes);
      return c.json(window);
    })
    .get("/search", query(z.object({ stamp, text: z.string().check(z.minLength(1)) })), async (c) => {
      const asked = c.req.valid("query");
      return c.json(await readerOf(ours(asked)).search(asked.text, c.req.raw.signal));
    })
    .get("/tail", query(z.object({ stamp, from: count })), (c) => {
      const asked = c.req.valid("query");
      const end = logSize(home, ours(asked));
      kernel.feed.watchLog(asked.stamp, end);
      const bytes = readLogRange(home, asked.stamp, Math.max(asked.from, end - TAIL_BYTES), end);
      return c.body(new Uint8Array(bytes), 200, { "content-type": "application/octet-stream", "x-log-end": `${end}` });
    })
    .get("/text", query(z.object({ stamp })), (c) => {
      const log = ours(c.req.valid("query"));
      if (logSize(home, log) > REFERENCE_LIMIT_BYTES) {
        throw new HTTPException(413, { message: "The log is over 16 MB. Download it instead." });
      }
      return c.text(readLogText(home, log));
    })
    .get("/file", query(z.object({ stamp })), (c) => {
      const log = ours(c.req.valid("query"));
      const size = logSize(home, log);
      const bytes = size > 0 ? createReadStream(logPath(home, log), { end: size - 1 }) : Readable.from([]);
      return c.body(Readable.toWeb(bytes) as ReadableStream, 200, {
        "content-type": "text/plain; charset=utf-8",
        "content-length": `${size}`,
        "content-disposition": "attachment",
      });
    });
};
