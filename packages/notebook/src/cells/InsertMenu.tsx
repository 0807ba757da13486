import { isContainer, KIND_NAMES, KINDS } from "@lanebook/document";
import { Type } from "lucide-react";
import type { ReactNode } from "react";
import { closeOverlay, type Spot } from "../app/overlay.ts";
import { useDocument } from "../document/context.ts";
import { type Choice, Picker } from "../ui/Picker.tsx";
import { insertKind, startEditing } from "./insertion.ts";
import { kindLook } from "./kinds.ts";

export function InsertMenu({ spot, anchor }: { spot: Spot; anchor?: DOMRect }): ReactNode {
  const doc = useDocument();
  const choices: Choice[] = KIND_NAMES.map((kind) => ({
    id: kind,
    title: KINDS[kind].label,
    detail: KINDS[kind].description,
    group: isContainer(kind) ? "Containers" : "Cells",
    ...kindLook(kind),
    run() {
      insertKind(doc, spot, kind);
      startEditing(doc);
    },
  }));
  choices.push({
    id: "text",
    title: "Text",
    detail: "Markdown for people, which never runs",
    group: "Prose",
    icon: Type,
    run: () => doc.focusBlock(spot.key, spot.offset ?? "end"),
  });
  return <Picker label="Insert" placeholder="Insert…" choices={choices} anchor={anchor} onClose={closeOverlay} />;
}
