import { diffLines, diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";

const PATIENCE_MS = 30;

/** `after`, with what differs from `before` marked: by word if that is quick to work out, else by line. */
export function TextChange({ before, after }: { before: string; after: string }): ReactNode {
  const parts = useMemo(
    () =>
      diffWordsWithSpace(before, after, { timeout: PATIENCE_MS }) ??
      diffLines(before, after, { timeout: PATIENCE_MS }) ?? [
        { value: before, added: false, removed: true },
        { value: after, added: true, removed: false },
      ],
    [before, after],
  );
  if (before === after) return <div className="muted">Nothing changed.</div>;
  return (
    <div className="text-change" tabIndex={0}>
      {parts.map(({ value, added, removed }, index) => {
        const Mark = added ? "ins" : removed ? "del" : "span";
        return <Mark key={index}>{value}</Mark>;
      })}
    </div>
  );
}
