import { positionAt } from "@lanebook/document";
import type { ReactNode } from "react";
import { closeOverlay } from "../app/overlay.ts";
import { useDocument, useDocumentState } from "../document/context.ts";
import { Picker } from "../ui/Picker.tsx";
import { SEVERITIES } from "./Problems.tsx";

export function ProblemPicker(): ReactNode {
  const doc = useDocument();
  const { source, blocks } = useDocumentState((state) => state.pipeline);
  const problems = useDocumentState((state) => state.problems);
  const choices = problems
    .toSorted((a, b) => a.severity.localeCompare(b.severity))
    .map(({ severity, message, span }, index) => ({
      id: String(index),
      title: message.replaceAll("`", ""),
      detail: `line ${positionAt(source, span.start).line}`,
      group: severity === "error" ? "Errors" : "Warnings",
      ...SEVERITIES[severity],
      run() {
        if (blocks[0]?.type === "frontmatter" && span.start < blocks[0].span.end) doc.showSource(span.start);
        else doc.revealOffset(span.start);
      },
    }));
  return (
    <Picker
      label="Problems"
      placeholder={choices.length > 0 ? "Go to a problem" : "No problems"}
      choices={choices}
      onClose={closeOverlay}
    />
  );
}
