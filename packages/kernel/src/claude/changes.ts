import { readFile, realpath } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { type CallRecord, EDIT_TOOLS, isActing, type Progress, toolSubject } from "@lanebook/engine";
import type { Edits, Stay } from "../runners/company.ts";
import { attribute } from "./attribution.ts";
import type { Changes, Snapshot } from "./snapshot.ts";

const MOST_FILES = 1000;
const LONGEST_DIFF = 200_000;

const actingCalls = (calls: CallRecord[]): CallRecord[] =>
  calls.filter(({ tool, denied }) => !denied && isActing(tool));

export function editsIn(calls: CallRecord[], cwd: string): Edits {
  const acting = actingCalls(calls);
  const edits = acting.filter(({ tool }) => EDIT_TOOLS.has(tool));
  const files = edits.flatMap(({ input, ended }) => (ended === "error" ? [] : resolve(cwd, toolSubject(input))));
  return { files, ranCommands: edits.length < acting.length };
}

/** What these tool calls changed, for the attempt to report. `company` is whatever else worked in the tree meanwhile. */
export async function changesBy(
  calls: CallRecord[],
  snapshot: Snapshot,
  cwd: string,
  company: ReadonlySet<Stay> = new Set(),
): Promise<Progress[]> {
  const edited = await editedFiles(actingCalls(calls), cwd);
  const { top } = snapshot;
  const inTree = (paths: Iterable<string>): string[] =>
    [...paths].flatMap((path) => (top && path.startsWith(top + sep) ? relative(top, path) : []));
  const own = inTree(edited.keys());
  const { ranCommands } = editsIn(calls, cwd);
  const compared = ranCommands || own.length > 0 ? await snapshot.changes(ranCommands ? [] : own) : undefined;
  if (!compared) {
    const unseen = top && ranCommands ? [warning("git could not tell which files its commands changed")] : [];
    return [...reportOf(await compareEdits(edited, cwd)), ...unseen];
  }

  const others = await Promise.all(
    [...company].map(async (other) => {
      const { files, ranCommands: anyFile } = other.edits?.() ?? { files: [], ranCommands: true };
      return { key: other.key, anyFile, files: new Set(inTree(await Promise.all(files.map(realPathOf)))) };
    }),
  );
  const { claimed, doubts } = attribute(
    compared.files.map(({ path }) => path),
    new Set(own),
    others,
  );
  const narrowed =
    claimed.length === compared.files.length ? compared : claimed.length > 0 && (await snapshot.changes(claimed));
  return [...(narrowed ? reportOf(narrowed) : []), ...doubts.map(warning)];
}

const warning = (message: string): Progress => ({ type: "warning", message });

const realPathOf = (path: string): Promise<string> => realpath(path).catch(() => path);

function reportOf(changes: Changes): Progress[] {
  return changes.files.length > 0 ? [{ type: "agent", event: { type: "files-changed", ...bounded(changes) } }] : [];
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
    const path = await realPathOf(resolve(cwd, toolSubject(input)));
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
