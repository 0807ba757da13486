import type { Attribute, Cell } from "@lanebook/document";
import type { CellStatus } from "@lanebook/engine";
import { SlidersHorizontal } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";

import { openOverlay } from "../app/overlay.ts";
import { useDocument } from "../document/context.ts";
import { type BlockKey, firstGapIn } from "../document/outline.ts";
import { Pacer } from "../document/pacing.ts";
import type { Focus } from "../document/store.ts";
import { CellRunInfo, RunCellButton } from "../runs/index.ts";
import { IconButton } from "../ui/Button.tsx";
import { KindBadge } from "../ui/KindBadge.tsx";
import { Menu } from "../ui/Menu.tsx";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { hasBody } from "./CellBody.tsx";
import { cellMenu } from "./menu.ts";
import { rename, titleTyping } from "./naming.ts";

interface CellHeaderProps {
  blockKey: BlockKey;
  cell: Cell;
  status: CellStatus;
  /** Present while the title is being edited. */
  titling?: Focus;
}

/** The value alone says enough for these. */
const SELF_EVIDENT = new Set(["model", "agent", "action", "src"]);

function describe({ name, text }: Attribute): string {
  if (text === undefined) return name;
  return SELF_EVIDENT.has(name) ? text : `${name}: ${text.replaceAll("\n", ", ")}`;
}

export const optionsSummary = ({ syntax }: Cell): string => syntax.attributes.map(describe).join(" · ");

export function CellHeader({ blockKey, cell, status, titling }: CellHeaderProps): ReactNode {
  const doc = useDocument();
  const [renaming, setRenaming] = useState(false);
  const summary = optionsSummary(cell);
  const showOptions = (): void => openOverlay({ type: "options", key: blockKey });
  return (
    <header className="cell-header">
      <span className="cell-grip" draggable title="Drag to move">
        <StatusIcon status={status} />
      </span>
      <KindBadge kind={cell.kind} />
      {titling ? (
        <TitleField blockKey={blockKey} cell={cell} focus={titling} />
      ) : (
        cell.title && (
          <span className="cell-title truncate" onClick={() => doc.focusBlock(blockKey, "title")}>
            {cell.title}
          </span>
        )
      )}
      {renaming ? (
        <IdField blockKey={blockKey} id={cell.id} onDone={() => setRenaming(false)} />
      ) : (
        <code className="cell-id truncate" title="Rename" onClick={() => setRenaming(true)}>
          #{cell.id}
        </code>
      )}
      {summary && (
        <span className="cell-summary truncate" title={summary} onClick={showOptions}>
          {summary}
        </span>
      )}
      {!cell.title && !titling && (
        <span className="cell-untitled" onClick={() => doc.focusBlock(blockKey, "title")}>
          Add a title
        </span>
      )}
      <span className="spacer" />
      <CellRunInfo id={cell.id} />
      <span className="cell-actions">
        <RunCellButton id={cell.id} />
        <IconButton icon={SlidersHorizontal} label="Options" onClick={showOptions} />
        <Menu label="Cell actions" items={cellMenu} />
      </span>
    </header>
  );
}

function TitleField({ blockKey, cell, focus }: { blockKey: BlockKey; cell: Cell; focus: Focus }): ReactNode {
  const doc = useDocument();
  const field = useRef<HTMLInputElement>(null);
  const [pacer] = useState(() => new Pacer(doc));
  useLayoutEffect(() => {
    // The document trims a title, and a space that was just typed must stay.
    const shown = field.current?.value.replace(/\s+/g, " ").trim();
    if (field.current && !pacer.ahead && shown !== (cell.title ?? "")) field.current.value = cell.title ?? "";
  }, [cell.title, pacer]);
  useLayoutEffect(() => field.current?.focus(), [focus]);

  function onKeyDown(event: KeyboardEvent): void {
    const { key } = event;
    if (event.nativeEvent.isComposing || !["Escape", "Enter", "ArrowUp", "ArrowDown"].includes(key)) return;
    event.preventDefault();
    const inside = doc.place(firstGapIn(blockKey));
    if (key === "ArrowUp") doc.stepFrom(blockKey, -1);
    else if (key !== "Escape" && hasBody(cell)) doc.focusBlock(blockKey, "end");
    else if (key === "ArrowDown") doc.stepFrom(blockKey, 1);
    else if (key === "Enter" && inside && cell.children.length === 0) doc.focusBlock(inside.node.key);
    else doc.selectBlock(blockKey);
  }

  return (
    <input
      className="cell-field cell-title"
      aria-label="Title"
      placeholder="Title"
      ref={field}
      data-live
      onChange={({ target: { value } }) => pacer.typed(titleTyping(doc, blockKey, value))}
      onKeyDown={onKeyDown}
    />
  );
}

function IdField({ blockKey, id, onDone }: { blockKey: BlockKey; id: string; onDone: () => void }): ReactNode {
  const doc = useDocument();
  return (
    <input
      className="cell-field cell-id"
      aria-label="Id"
      autoFocus
      spellCheck={false}
      defaultValue={id}
      onFocus={(event) => event.target.select()}
      onBlur={(event) => {
        rename(doc, blockKey, event.target.value);
        onDone();
      }}
      onKeyDown={(event) => {
        if (event.key === "Escape") event.currentTarget.value = id;
        if (event.key === "Escape" || event.key === "Enter") doc.selectBlock(blockKey);
      }}
    />
  );
}
