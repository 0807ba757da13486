import { structuredPatch } from "diff";
import { type ReactNode, useMemo } from "react";
import { DiffLines } from "./Diff.tsx";

const PATIENCE_MS = 500;

/** The lines that differ between two texts, with a few around them. */
export function SourceChange({ before = "", after = "" }: { before?: string; after?: string }): ReactNode {
  const lines = useMemo(
    () =>
      structuredPatch("", "", before, after, "", "", {
        context: 3,
        timeout: PATIENCE_MS,
        stripTrailingCr: true,
      })?.hunks.flatMap((hunk) => [
        `@@ line ${hunk.newStart}`,
        ...hunk.lines.filter((line) => !line.startsWith("\\")),
      ]) ?? [...before.split("\n").map((line) => `-${line}`), ...after.split("\n").map((line) => `+${line}`)],
    [before, after],
  );
  return lines.length > 0 ? <DiffLines lines={lines} /> : <div className="muted">Only the line endings differ.</div>;
}
