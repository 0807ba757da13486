import { setOption } from "@lanebook/document";
import { formatCount } from "@lanebook/engine";
import type { BrokenCall } from "@lanebook/kernel/server";
import { toast } from "sonner";
import { flush, openFile, sessionAt } from "./sessions.ts";

const NAMED = 3;

/** Other files are the person's too, so a `src` that a rename has broken is mended only if they say so. */
export function tellOfBrokenCalls(calls: BrokenCall[]): void {
  if (calls.length === 0) return;
  const names = calls.slice(0, NAMED).map(({ path, cell }) => `#${cell} in ${path}`);
  toast.warning(`The rename broke the src of ${formatCount(calls.length, "cell")}`, {
    description: names.join(", ") + (calls.length > NAMED ? `, and ${calls.length - NAMED} more` : ""),
    duration: Infinity,
    closeButton: true,
    action: { label: "Update", onClick: () => void mend(calls) },
  });
}

async function mend(calls: BrokenCall[]): Promise<void> {
  for (const { path, cell: id, src } of calls) {
    await openFile(path);
    const doc = sessionAt(path)?.doc;
    const cell = doc?.getState().pipeline.byId.get(id);
    if (doc && cell) doc.applyPatches(setOption(doc.getState().pipeline, cell, "src", src));
    if (!cell || !(await flush(doc))) toast.error(`Could not update #${id} in ${path}`);
  }
}
