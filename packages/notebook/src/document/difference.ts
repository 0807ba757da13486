import { narrowPatch, type Patch } from "@lanebook/document";
import { diffLines } from "diff";

/** Past this many changed lines the texts have too little in common for the search to be worth its time. */
const MAX_CHANGED_LINES = 2000;

/** Patches that turn `before` into `after`, one for each run of changed lines. */
export function patchesBetween(before: string, after: string): Patch[] {
  const parts = diffLines(before, after, { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return narrowPatch(before, { start: 0, end: before.length }, after);
  const runs: Patch[] = [];
  let offset = 0;
  for (const { value, added, removed } of parts) {
    const start = offset;
    if (!added) offset += value.length;
    if (!added && !removed) continue;
    const last = runs.at(-1);
    const text = added ? value : "";
    if (last?.end === start) Object.assign(last, { end: offset, text: last.text + text });
    else runs.push({ start, end: offset, text });
  }
  return runs.flatMap((run) => narrowPatch(before, run, run.text));
}
