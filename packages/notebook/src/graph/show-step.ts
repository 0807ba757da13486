import type { GraphNode } from "@lanebook/lanes";
import type { OpenDocument } from "../document/store.ts";
import { choose } from "../runs/choices.ts";
import { runsOf } from "../runs/pipeline-runs.ts";

/** Selects a node's cell, with the output of the node's own item or round beneath it. */
export function showStep(doc: OpenDocument, { cell, key }: GraphNode): void {
  if (cell === undefined) return;
  const run = runsOf(doc).store.getState().views.get(cell)?.run;
  const instanceAt = (at: string | undefined) => run?.state.instances.get(at ?? "");
  for (let instance = instanceAt(key); run && instance?.parent !== undefined; instance = instanceAt(instance.parent)) {
    if (instance.kind === "item" || instance.kind === "round") choose(run, instance.parent, instance.key);
  }
  doc.revealCell(cell);
}
