import { formatCount } from "@lanebook/engine";
import { type ReactNode, useMemo } from "react";
import { Fold } from "./Fold.tsx";
import { InSteps } from "./InSteps.tsx";

const OPEN_UP_TO_LINES = 400;
const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export interface Change {
  added: number;
  removed: number;
}

interface FileDiff extends Change {
  path: string;
  /** What git says beside the hunks: a new file, a mode, a rename, binary content. */
  remarks: string[];
  lines: string[];
}

function splitDiff(diff: string): FileDiff[] {
  return diff
    .split(/(?<=\n)(?=diff --git )/)
    .filter((part) => part.trim())
    .map((part) => {
      const all = part.replace(/\n$/, "").split("\n");
      const firstHunk = all.findIndex((line) => line.startsWith("@@"));
      const header = firstHunk < 0 ? all : all.slice(0, firstHunk);
      const lines = all.slice(header.length);
      return {
        path: /^diff --git .* "?b\/(.*?)"?$/.exec(header[0] ?? "")?.[1] ?? "",
        remarks: header.filter((line) => !/^(diff --git|index|---|\+\+\+|similarity) /.test(line)),
        lines,
        added: lines.filter((line) => line.startsWith("+")).length,
        removed: lines.filter((line) => line.startsWith("-")).length,
      };
    });
}

export function sumChanges(changes: Change[]): Change {
  return {
    added: changes.reduce((sum, { added }) => sum + added, 0),
    removed: changes.reduce((sum, { removed }) => sum + removed, 0),
  };
}

export function ChangeCount({ added, removed }: Change): ReactNode {
  return (
    <span className="change-count">
      <ins>+{added}</ins> <del>−{removed}</del>
    </span>
  );
}

/** Lines that start with `+`, `-`, `@@` or a space. */
export function DiffLines({ lines }: { lines: string[] }): ReactNode {
  return (
    <div className="diff-lines" tabIndex={0}>
      <InSteps items={lines} step={1000} noun="line">
        {(line, index) => (
          <div key={index} className={LINE_KINDS[line.charAt(0)]}>
            {line || " "}
          </div>
        )}
      </InSteps>
    </div>
  );
}

/** Git's unified diff, folded under a count of its files and lines. */
export function Diff({ diff, open }: { diff: string; open?: boolean }): ReactNode {
  const files = useMemo(() => splitDiff(diff), [diff]);
  const isShort = files.reduce((sum, { lines }) => sum + lines.length, 0) <= OPEN_UP_TO_LINES;
  if (files.length === 0) return <div className="muted">No files have changed.</div>;
  const summary = (
    <>
      {formatCount(files.length, "file")} changed <ChangeCount {...sumChanges(files)} />
    </>
  );
  return (
    <Fold summary={summary} open={open} className="diff">
      <InSteps items={files} step={100} noun="file">
        {(file, index) => (
          <Fold
            key={index}
            className="diff-file"
            open={isShort}
            summary={
              <>
                <code className="truncate">{file.path}</code>
                <span className="truncate spacer">{file.remarks.join(", ").replace(/ file mode 100644/, " file")}</span>
                <ChangeCount {...file} />
              </>
            }
          >
            <DiffLines lines={file.lines.length > 0 ? file.lines : file.remarks} />
          </Fold>
        )}
      </InSteps>
    </Fold>
  );
}
