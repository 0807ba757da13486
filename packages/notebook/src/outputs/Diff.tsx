import { formatCount, splitDiff } from "@lanebook/engine";
import { type ReactNode, useMemo } from "react";
import { Fold } from "./Fold.tsx";
import { InSteps } from "./InSteps.tsx";
import { visible } from "./visible.ts";

const OPEN_UP_TO_LINES = 400;
const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export interface Change {
  added: number;
  removed: number;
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
            {visible(line) || " "}
          </div>
        )}
      </InSteps>
    </div>
  );
}

/** Git's unified diff, folded under a count of its files and lines. */
export function Diff({ diff, open }: { diff: string; open?: boolean }): ReactNode {
  const { files, note } = useMemo(() => splitDiff(diff), [diff]);
  const isShort = files.reduce((sum, { lines }) => sum + lines.length, 0) <= OPEN_UP_TO_LINES;
  if (files.length === 0) return <div className="muted">{note ?? "No files have changed."}</div>;
  const summary = (
    <>
      {formatCount(files.length, "file")} changed <ChangeCount {...sumChanges(files)} />
      {note && <span className="output-note warning">{note}</span>}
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
