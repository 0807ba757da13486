import { readFile, realpath } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { type CallRecord, EDIT_TOOLS, isActing, type Progress, toolSubject } from "@lanebook/engine";
import type { Changes, Snapshot } from "./snapshot.ts";

const MOST_FILES = 1000;
const LONGEST_DIFF = 200_000;

/** What these tool calls changed, for the attempt to report. */
export async function changesBy(calls: CallRecord[], snapshot: Snapshot, cwd: string): Promise<Progress[]> {
  const acting = calls.filter(({ tool, denied }) => !denied && isActing(tool));
  const edited = await editedFiles(acting, cwd);
  const { top } = snapshot;
  const inTree = [...edited.keys()].flatMap((path) => (top && path.startsWith(top + sep) ? relative(top, path) : []));
  // Cells that run at once share the tree, so all of it is compared only where a command may have changed any file.
  const ranCommands = acting.some(({ tool }) => !EDIT_TOOLS.has(tool));
  const compared = ranCommands || inTree.length > 0 ? await snapshot.changes(ranCommands ? [] : inTree) : undefined;
  const changes = compared ?? (await compareEdits(edited, cwd));
  const reports: Progress[] = [];
  if (changes.files.length > 0) reports.push({ type: "agent", event: { type: "files-changed", ...bounded(changes) } });
  if (top && ranCommands && !compared) {
    reports.push({ type: "warning", message: "git could not tell which files its commands changed" });
  }
  return reports;
}

/** The cut falls between lines, where it cannot halve a secret. */
function bounded({ files, diff }: Changes): Changes {
  if (files.length <= MOST_FILES && diff.length <= LONGEST_DIFF) return { files, diff };
  const wholeLines = diff.slice(0, diff.lastIndexOf("\n", LONGEST_DIFF) + 1);
  return { files: files.slice(0, MOST_FILES), diff: `${wholeLines}… cut here; ${files.length} files changed in all\n` };
}

/** Each file's text before its first edit, where the CLI has told it. */
async function editedFiles(calls: CallRecord[], cwd: string): Promise<Map<string, string | undefined>> {
  const edited = new Map<string, string | undefined>();
  for (const { tool, input, ended, original } of calls) {
    if (!EDIT_TOOLS.has(tool) || ended === "error") continue;
    const named = resolve(cwd, toolSubject(input));
    const path = await realpath(named).catch(() => named);
    if (!edited.has(path)) edited.set(path, original);
  }
  return edited;
}

/** Without git, only the work of the editing tools can be seen. */
async function compareEdits(edited: Map<string, string | undefined>, cwd: string): Promise<Changes> {
  const changes: Changes = { files: [], diff: "" };
  for (const [file, before] of edited) {
    const after = await readFile(file, "utf8").catch(() => undefined);
    if (after === before) continue;
    const { formatPatch, structuredPatch } = await import("diff");
    const path = relative(cwd, file);
    const options = { context: 3, timeout: 1000 };
    const patch = structuredPatch(
      `a/${path}`,
      `b/${path}`,
      before ?? after ?? "",
      after ?? "",
      undefined,
      undefined,
      options,
    );
    const count = (sign: string) =>
      patch?.hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length;
    changes.files.push({ path, added: count("+") ?? 0, removed: count("-") ?? 0 });
    if (patch) changes.diff += formatPatch(patch).replace(/^=+\n/, `diff --git a/${path} b/${path}\n`);
  }
  return changes;
}
