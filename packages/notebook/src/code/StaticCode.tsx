import "./code.css";
import type { Span } from "@lanebook/document";
import type { ReactNode } from "react";
import type { Annotations } from "./annotations.ts";

export interface Token extends Span {
  className: string;
}

interface StaticCodeProps {
  text: string;
  /** In order, and not overlapping. */
  tokens?: Token[];
  annotations: Annotations;
}

/** Text that looks as it does in the editor, at a fraction of the cost. */
export function StaticCode({ text, tokens = [], annotations }: StaticCodeProps): ReactNode {
  const parts: ReactNode[] = [];
  let done = 0;
  let next = 0;
  function highlightUpTo(end: number): void {
    while (done < end) {
      while ((tokens[next]?.end ?? Infinity) <= done) next++;
      const token = tokens[next];
      const inside = token && token.start <= done;
      const stop = Math.min(end, (inside ? token.end : token?.start) ?? end);
      const piece = text.slice(done, stop);
      parts.push(
        inside ? (
          <span key={done} className={token.className}>
            {piece}
          </span>
        ) : (
          piece
        ),
      );
      done = stop;
    }
  }

  const marks = [
    ...annotations.problems.map(({ span, severity }) => ({
      ...span,
      className: `marked-${severity}`,
      reference: undefined,
    })),
    ...annotations.references.map(({ start, end, reference }) => ({
      start,
      end,
      className: "reference",
      reference: reference.text,
    })),
  ];
  for (const { start, end, className, reference } of marks.sort((a, b) => a.start - b.start)) {
    if (start < done || start === end) continue;
    highlightUpTo(start);
    parts.push(
      <span key={start} className={className} data-reference={reference}>
        {text.slice(start, end)}
      </span>,
    );
    done = end;
  }
  highlightUpTo(text.length);
  // A final line ending draws no line by itself.
  return text.endsWith("\n") ? [...parts, <br key="last" />] : parts;
}
