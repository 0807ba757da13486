import { memo, type ReactNode } from "react";
import type { Piece } from "./ansi.ts";

interface LogRowProps {
  /** Absent while the row is on its way. */
  pieces?: Piece[];
  /** Text to mark, whatever its case. */
  find?: string;
  current?: boolean;
  /** It is laid out as a block, which ends the line by itself. */
  block?: boolean;
}

export const LogRow = memo(function LogRow({ pieces = [], find, current, block }: LogRowProps): ReactNode {
  const line = pieces.map(({ text }) => text).join("");
  const matches = find ? matchesIn(line, find) : [];
  const parts: ReactNode[] = [];
  let offset = 0;
  // Read as text, a block that also ended in a newline would be followed by an empty line.
  const hidesEnd = block && line.length > 1 && line.endsWith("\n");
  for (const { text: whole, style } of pieces) {
    const text = hidesEnd ? whole.replace(/\n$/, "") : whole;
    const content = matches.length > 0 ? marked(text, offset, matches) : text;
    parts.push(
      style ? (
        <span key={offset} style={style}>
          {content}
        </span>
      ) : (
        content
      ),
    );
    offset += text.length;
  }
  return (
    <span className="log-row" aria-current={current || undefined}>
      {parts}
      {hidesEnd && <span hidden>{"\n"}</span>}
    </span>
  );
});

function matchesIn(text: string, find: string): [number, number][] {
  const pattern = new RegExp(find.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  return [...text.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);
}

/** A match may span several pieces, and `text` is the one that starts at `offset`. */
function marked(text: string, offset: number, matches: [number, number][]): ReactNode[] {
  const parts: ReactNode[] = [];
  let done = 0;
  for (const [from, to] of matches) {
    const [start, end] = [Math.max(0, from - offset), Math.min(text.length, to - offset)];
    if (start >= end) continue;
    parts.push(text.slice(done, start), <mark key={offset + start}>{text.slice(start, end)}</mark>);
    done = end;
  }
  return [...parts, text.slice(done)];
}
