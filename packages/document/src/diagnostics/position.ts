import type { Span } from "../model.ts";

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

const FRAME_WIDTH = 120;

// Positions are asked for in batches, one source at a time.
let indexed = { source: "", starts: [0] };

function lineStarts(source: string): number[] {
  if (indexed.source !== source) {
    const starts = [source.startsWith("\uFEFF") ? 1 : 0];
    for (const ending of source.matchAll(/\r\n?|\n/g)) starts.push(ending.index + ending[0].length);
    indexed = { source, starts };
  }
  return indexed.starts;
}

/** The index of the last of the sorted numbers that is at most `value`, or 0. */
export function floorIndex(sorted: number[], value: number): number {
  let low = 0;
  let high = sorted.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((sorted[middle] ?? 0) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function positionAt(source: string, offset: number): Position {
  const starts = lineStarts(source);
  const index = floorIndex(starts, offset);
  return { line: index + 1, column: Math.max(0, offset - (starts[index] ?? 0)) + 1 };
}

/** The span's first line, numbered and underlined. A long line is cut to the part around the span. */
export function codeFrame(source: string, span: Span): string {
  const starts = lineStarts(source);
  const { line, column } = positionAt(source, span.start);
  const whole = source.slice(starts[line - 1], starts[line]).trimEnd();
  const from = column > FRAME_WIDTH - 20 ? column - FRAME_WIDTH / 2 : 0;
  // Control characters would move the terminal's cursor, and tabs the underline.
  const shown = whole.slice(from, from + FRAME_WIDTH).replace(/\p{Cc}/gu, " ");
  const [before, after] = [from > 0 ? "…" : "", whole.length > from + FRAME_WIDTH ? "…" : ""];
  const start = column - 1 - from;
  const padding = " ".repeat(before.length + columns(shown.slice(0, start)));
  const underline = "^".repeat(Math.max(1, columns(shown.slice(start, start + span.end - span.start))));
  return `${line} | ${before}${shown}${after}\n${" ".repeat(String(line).length)} | ${padding}${underline}`;
}

function columns(text: string): number {
  const wide = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;
  return Array.from(text.replace(/\p{M}/gu, "").replace(wide, "  ")).length;
}
