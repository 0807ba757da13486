import { type Cell, type Reference, resolveValues } from "@lanebook/document";
import { followPath, shownResult, type Value, valueText } from "@lanebook/engine";
import type { OpenDocument } from "../document/store.ts";
import { shownChild } from "./choices.ts";
import { runsOf } from "./pipeline-runs.ts";

/** What a reference in `cell` stands for now, from the values given and the results shown. */
export function referenceValue(doc: OpenDocument, reference: Reference, cell?: Cell): string | undefined {
  const whole = reference.to === "name" ? namedValue(doc, reference.name, cell) : fieldValue(doc, reference);
  const value = whole === undefined ? undefined : followPath(whole, reference.path);
  return value === undefined ? reference.fallback : valueText(value);
}

function namedValue(doc: OpenDocument, name: string, cell: Cell | undefined): Value | undefined {
  const runs = runsOf(doc);
  const { byId, frontmatter } = doc.getState().pipeline;
  for (let outer = byId.get(cell?.parent ?? ""); outer; outer = byId.get(outer.parent ?? "")) {
    const names =
      outer.kind === "each" ? [outer.options.as ?? "item", "index"] : outer.kind === "loop" ? ["iteration"] : [];
    if (!names.includes(name)) continue;
    const { run, instance } = runs.store.getState().views.get(outer.id) ?? {};
    const shown = run && instance && shownChild(run, instance);
    return outer.kind === "each" && name !== "index" ? (shown?.item as Value) : shown?.position;
  }
  const { inputs, variables } = runs.shown();
  return new Map(Object.entries(resolveValues(frontmatter, inputs, variables).values)).get(name);
}

/** A log and a file stay in the kernel, so they have no value here. */
function fieldValue(doc: OpenDocument, { id, field }: Extract<Reference, { to: "cell" }>): Value | undefined {
  const instance = runsOf(doc).store.getState().views.get(id)?.instance;
  const result = instance && shownResult(instance);
  if (field === "status") return instance?.status;
  if (!result) return undefined;
  const text = result.output?.text ?? "";
  const fields = {
    output: text,
    lines: text.split(/\r?\n/).filter((line) => line.trim()),
    exit: result.exitCode ?? (result.status === "succeeded" ? 0 : 1),
    note: result.note ?? "",
    log: undefined,
    file: undefined,
  };
  return fields[field];
}
