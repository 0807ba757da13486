import { type Cell, type CellId, type Condition, KIND_NAMES, KINDS, type Placement, waitsOf } from "@lanebook/document";
import { Check, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { createPortal } from "react-dom";
import { kindLook } from "../../cells/kinds.ts";
import { useDocument } from "../../document/context.ts";
import type { OpenDocument } from "../../document/store.ts";
import { loadableComponent } from "../../ui/loadable.tsx";
import { type MenuItem, MenuPopup } from "../../ui/Menu.tsx";
import type { Choice } from "../../ui/Picker.tsx";
import { add, connect, disconnect } from "./actions.ts";

export const Picker = loadableComponent(async () => (await import("../../ui/Picker.tsx")).Picker);

/** What the builder is asking the person. */
export type Question =
  | { type: "kind"; placement: Placement; at?: DOMRect }
  | { type: "target"; cell: Cell }
  | { type: "edges"; cell: Cell }
  | { type: "edge"; from: CellId; cell: Cell; at: DOMRect };

const CONDITIONS: [Condition, string][] = [
  ["success", "On success"],
  ["failure", "On failure"],
  ["always", "Always"],
];

const nameOf = (cell: Cell | undefined): string => cell?.title ?? cell?.id ?? "";

/** All that can be done to the edge from `from` into `cell`. */
function edgeItems(doc: OpenDocument, from: CellId, cell: Cell): Exclude<MenuItem, "separator">[] {
  const now = waitsOf(cell).get(from);
  return [
    ...CONDITIONS.map(([on, label]) => ({
      label,
      icon: on === now ? Check : undefined,
      run: () => connect(doc, from, cell.id, on),
    })),
    { label: "Remove", icon: Trash2, danger: true, run: () => disconnect(doc, from, cell.id) },
  ];
}

function choicesFor(doc: OpenDocument, question: Exclude<Question, { type: "edge" }>): [string, Choice[]] {
  const { byId } = doc.getState().pipeline;
  if (question.type === "kind") {
    const kinds = KIND_NAMES.map((kind) => ({
      id: kind,
      title: KINDS[kind].label,
      detail: KINDS[kind].description,
      group: "",
      ...kindLook(kind),
      run: () => add(doc, kind, question.placement),
    }));
    return ["Add a cell", kinds];
  }
  const { type, cell } = question;
  if (type === "target") {
    const others = [...byId.values()].filter((other) => other.id !== cell.id && !waitsOf(other).has(cell.id));
    const targets = [true, false].flatMap((below) =>
      others
        .filter(({ index }) => index > cell.index === below)
        .map((other) => ({
          id: other.id,
          title: nameOf(other),
          detail: `#${other.id}`,
          group: below ? "Below" : "Above",
          ...kindLook(other.kind),
          run: () => connect(doc, cell.id, other.id),
        })),
    );
    return [`Connect ${nameOf(cell)} to`, targets];
  }
  const edges = [...waitsOf(cell).keys()].flatMap((from) =>
    edgeItems(doc, from, cell).map(({ label, icon, run }) => ({
      id: `${from} ${label}`,
      title: label,
      detail: `from ${nameOf(byId.get(from))}`,
      group: `${nameOf(byId.get(from))} → ${nameOf(cell)}`,
      icon,
      run,
    })),
  );
  return [`Change an edge into ${nameOf(cell)}`, edges];
}

export function Chooser({ question, onClose }: { question: Question; onClose: () => void }): ReactNode {
  const doc = useDocument();
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  if (question.type !== "edge") {
    const [label, choices] = choicesFor(doc, question);
    const at = question.type === "kind" ? question.at : undefined;
    return <Picker label={label} placeholder={`${label}…`} choices={choices} anchor={at} onClose={onClose} />;
  }
  const { from, cell, at } = question;
  const label = `${nameOf(doc.getState().pipeline.byId.get(from))} → ${nameOf(cell)}`;
  const items: MenuItem[] = [{ label, disabled: true, run: () => {} }, "separator", ...edgeItems(doc, from, cell)];
  return (
    <>
      {createPortal(<span ref={setAnchor} style={{ position: "fixed", left: at.x, top: at.y }} />, document.body)}
      {anchor && <MenuPopup anchor={anchor} label="Edge" items={items} onClose={onClose} />}
    </>
  );
}
