import { floorIndex } from "../diagnostics/position.ts";
import type { Span } from "../model.ts";

/** Text as a cell means it, and the way back to where it is written. */
export interface Excerpt {
  text: string;
  locate(start: number, end: number): Span;
}

/** Part of the source, with LF endings and up to `indent` spaces taken off each line. */
export function excerptOf(source: string, span: Span, indent: number): Excerpt {
  const written = source.slice(span.start, span.end);
  if (indent === 0 && !written.includes("\r")) return verbatim(written, span.start);
  const starts: number[] = [];
  const origins: number[] = [];
  let text = "";
  for (const line of written.matchAll(new RegExp(`( {0,${indent}})([^\\r\\n]*)(\\r\\n?|\\n|$)`, "g"))) {
    const [, spaces = "", content = "", ending] = line;
    starts.push(text.length);
    origins.push(span.start + line.index + spaces.length);
    text += ending ? `${content}\n` : content;
  }
  const origin = (offset: number) => {
    const line = floorIndex(starts, offset);
    return (origins[line] ?? 0) + offset - (starts[line] ?? 0);
  };
  return { text, locate: (start, end) => ({ start: origin(start), end: origin(end) }) };
}

/** A value that was unquoted. If escapes or folding changed it, every part of it points at the whole. */
export function excerptOfValue(source: string, text: string, span: Span): Excerpt {
  const quotes = (span.end - span.start - text.length) / 2;
  const unchanged = (quotes === 0 || quotes === 1) && source.startsWith(text, span.start + quotes);
  return unchanged ? verbatim(text, span.start + quotes) : { text, locate: () => span };
}

export function verbatim(text: string, at: number): Excerpt {
  return { text, locate: (start, end) => ({ start: at + start, end: at + end }) };
}
