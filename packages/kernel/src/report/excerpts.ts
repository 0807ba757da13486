import { formatBytes } from "@lanebook/engine";
import { readRange, sizeOf } from "../logs/files.ts";
import type { Redact } from "./redaction.ts";

/** Read beyond each cut. It or the broken line is dropped after masking, so that no cut leaves half of a secret. */
const MARGIN = 4096;

export interface Excerpt {
  text: string;
  /** Says what was left out, if anything was. */
  cut?: string;
}

export function excerptOfFile(path: string, limit: number, redact: Redact): Excerpt {
  return excerpt(sizeOf(path), (start, end) => readRange(path, start, end), limit, redact);
}

export function excerptOfText(text: string, limit: number, redact: Redact): Excerpt {
  const bytes = Buffer.from(text);
  return excerpt(bytes.length, (start, end) => bytes.subarray(start, end), limit, redact);
}

/** About `limit` bytes, most of them from the end, where a failure is told. */
function excerpt(size: number, read: (start: number, end: number) => Buffer, limit: number, redact: Redact): Excerpt {
  const shown = (start: number, end: number): string =>
    redact(read(Math.max(0, start), end).toString()).replace(/\n$/, "");
  if (size <= limit) return { text: shown(0, size) };
  const headBytes = Math.floor(limit / 4);
  const tailBytes = limit - headBytes;
  const [head, tail] = [shown(0, headBytes + MARGIN), shown(size - tailBytes - MARGIN, size)];
  const headEnd = head.lastIndexOf("\n", headBytes);
  const tailStart = tail.indexOf("\n", tail.length - tailBytes);
  const kept = [
    headEnd >= 0 ? head.slice(0, headEnd) : head.slice(0, -MARGIN).slice(0, headBytes),
    "[… left out of this report …]",
    tailStart >= 0 ? tail.slice(tailStart + 1) : tail.slice(MARGIN).slice(-tailBytes),
  ];
  return { text: kept.join("\n"), cut: `shortened from ${formatBytes(size)} to its start and end` };
}
