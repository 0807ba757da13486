import type { Diagnostic, Patch, Pipeline } from "@lanebook/document";
import { toChanges } from "./history.ts";

/** Whether it names anything outside itself, which only the kernel can look for. */
export function namesFiles({ frontmatter, byId }: Pipeline): boolean {
  for (const { kind, options, lateOptions } of byId.values()) {
    if (kind === "pipeline" || options.agent !== undefined || lateOptions.agent) return true;
  }
  return frontmatter.requires.length > 0;
}

/** Moves the kernel's findings along with an edit. One whose own text was edited goes, until the kernel looks again. */
export function followEdit(findings: Diagnostic[], patches: Patch[], length: number): Diagnostic[] {
  if (findings.length === 0) return findings;
  const changes = toChanges(patches, length);
  return findings
    .filter(({ span }) => !patches.some(({ start, end }) => start < span.end && span.start < end))
    .map(({ span, ...rest }) => ({
      ...rest,
      span: { start: changes.mapPos(span.start, 1), end: changes.mapPos(span.end, -1) },
    }));
}
