import "./forms.css";
import {
  type Cell,
  COMMON_OPTIONS,
  KINDS,
  type OptionDefinition,
  optionOf,
  optionsKind,
  type OptionValue,
  setLanguage,
  setOption,
  slice,
} from "@lanebook/document";
import type { ReactNode } from "react";
import { closeOverlay } from "../../app/overlay.ts";
import { useDocument, useDocumentState } from "../../document/context.ts";
import type { BlockKey } from "../../document/outline.ts";
import { Button } from "../../ui/Button.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { DraftInput } from "../../ui/DraftInput.tsx";
import { Field, Select } from "../../ui/Field.tsx";
import { rename, titleTyping } from "../naming.ts";
import { Problems } from "../Problems.tsx";
import { OptionField } from "./OptionField.tsx";

/** These take rows of their own, after the other fields. */
const LAST = ["flag", "map"];
const LANGUAGES = ["bash", "sh", "python", "js"];

/** Every option of a cell's kind, from the table of kinds. Each change is a patch of its own. */
export function OptionsForm({ blockKey }: { blockKey: BlockKey }): ReactNode {
  const doc = useDocument();
  const pipeline = useDocumentState((state) => state.pipeline);
  const { cell, node } = doc.place(blockKey) ?? {};
  if (!cell || !node) return null;
  const { label, description } = KINDS[cell.kind];
  const { options } = KINDS[optionsKind(cell)];
  const set = (name: string, value: OptionValue | undefined): void =>
    doc.editCell(blockKey, (now, current) => setOption(now, current, name, value));
  const fields = (definitions: readonly OptionDefinition[]): ReactNode =>
    definitions
      .toSorted((a, b) => LAST.indexOf(a.type) - LAST.indexOf(b.type))
      .map((option) => (
        <OptionField key={option.name} option={option} pipeline={pipeline} cell={cell} onChange={set} />
      ));
  const own = [...options.values()].filter((option) => !COMMON_OPTIONS.includes(option));
  const unknown = cell.syntax.attributes.filter(({ name }) => !optionOf(optionsKind(cell), name));

  return (
    <Dialog
      title={`${label} cell`}
      description={`${description}.`}
      onClose={closeOverlay}
      wide
      actions={
        <Button variant="primary" onClick={closeOverlay}>
          Done
        </Button>
      }
    >
      <div className="form-grid">
        <Field label="Title">
          <DraftInput value={cell.title ?? ""} onCommit={(text) => titleTyping(doc, blockKey, text).write()} />
        </Field>
        <Field label="Id" hint="References to the cell follow a change">
          <DraftInput className="mono" value={cell.id} onCommit={(text) => rename(doc, blockKey, text)} />
        </Field>
        {cell.syntax.code && (
          <Field label="Language">
            <Language
              cell={cell}
              source={pipeline.source}
              onChange={(name) => doc.editCell(blockKey, (now, current) => setLanguage(now, current, name))}
            />
          </Field>
        )}
      </div>
      {unknown.length > 0 && (
        <div className="form-row">
          <Problems problems={node.problems} within={blockKey} />
          {unknown.map(({ name }) => (
            <Button key={name} small onClick={() => set(name, undefined)}>
              Remove {name}
            </Button>
          ))}
        </div>
      )}
      {own.length > 0 && <h3 className="form-heading">{label}</h3>}
      {own.length > 0 && <div className="form-grid">{fields(own)}</div>}
      <h3 className="form-heading">Order, failure and environment</h3>
      <div className="form-grid">{fields(COMMON_OPTIONS)}</div>
    </Dialog>
  );
}

function Language({
  cell,
  source,
  onChange,
}: {
  cell: Cell;
  source: string;
  onChange: (name: string) => void;
}): ReactNode {
  const current = (cell.syntax.code && slice(source, cell.syntax.code.language)) || "bash";
  return (
    <Select value={current} onChange={(event) => onChange(event.target.value)}>
      {[...new Set([...LANGUAGES, current])].map((name) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );
}
