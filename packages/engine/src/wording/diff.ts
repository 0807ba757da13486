export interface FileDiff {
  path: string;
  added: number;
  removed: number;
  /** What git says beside the hunks: a new file, a mode, a rename, binary content. */
  remarks: string[];
  lines: string[];
}

/** A unified diff by file. `note` is a last line of ours, which says that it was cut or could not be made. */
export function splitDiff(diff: string): { files: FileDiff[]; note?: string } {
  const note = /(?<=^|\n)[[…].*\n?$/.exec(diff);
  const parts = diff.slice(0, note?.index).split(/(?<=\n)(?=diff --git )/);
  return { files: parts.filter((part) => part.trim()).map(readFile), note: note?.[0].trim().replace(/^\[|\]$/g, "") };
}

function readFile(part: string): FileDiff {
  const all = part.replace(/\n$/, "").split("\n");
  const firstHunk = all.findIndex((line) => line.startsWith("@@"));
  const header = firstHunk < 0 ? all : all.slice(0, firstHunk);
  const lines = all.slice(header.length);
  const names = header[0]?.replace(/^diff --git /, "").replaceAll('"', "") ?? "";
  return {
    // A name may hold " b/" itself, so the two halves are first taken to be the same name.
    path: /^a\/(.*) b\/\1$/.exec(names)?.[1] ?? / b\/(.*)$/.exec(names)?.[1] ?? names,
    added: lines.filter((line) => line.startsWith("+")).length,
    removed: lines.filter((line) => line.startsWith("-")).length,
    remarks: header.filter((line) => !/^(diff --git|index|---|\+\+\+|similarity) /.test(line)),
    lines,
  };
}
