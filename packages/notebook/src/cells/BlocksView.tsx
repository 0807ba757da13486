import "./blocks.css";
import { KINDS } from "@lanebook/document";

import { Ellipsis, Settings2, Type } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { toast } from "sonner";
import { openOverlay } from "../app/overlay.ts";

import { useDocument, useDocumentState } from "../document/context.ts";
import type { DocumentState } from "../document/store.ts";
import { RunValues } from "../runs/index.ts";
import { Button } from "../ui/Button.tsx";
import { BlockList } from "./BlockList.tsx";
import { listenToClipboard } from "./clipboard.ts";
import { useBlockDrag } from "./drag.ts";
import { blockAround } from "./elements.ts";
import { insertKind, openInsertMenu, startEditing } from "./insertion.ts";
import { kindLook } from "./kinds.ts";
import { Problems } from "./Problems.tsx";
import { extendSelection } from "./selection.ts";

/** The document as a column of prose and cells. */
export function BlocksView(): ReactNode {
  const doc = useDocument();
  const [drop, dragHandlers] = useBlockDrag(doc);
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => listenToClipboard(doc), [doc]);
  const lostFocus = useDocumentState(({ focus, byKey }) => focus !== undefined && !byKey.has(focus.key));
  useEffect(() => {
    if (!lostFocus) return;
    toast.warning("What you were editing has been removed or moved on disk", {
      description: "Click where you want to go on, or press Esc.",
    });
  }, [lostFocus]);
  useEffect(() => {
    if (document.activeElement?.matches("body, .sidebar a")) scroller.current?.focus({ preventScroll: true });
  }, [doc]);

  /** Whether this is a Shift+click on another block, which selects up to it. */
  function extendsSelection(event: MouseEvent): string | undefined {
    const key = blockAround(event.target)?.dataset.block;
    const { focus } = doc.getState();
    if (!event.shiftKey || !focus || (key === focus.key && (focus.editing || focus.stay))) return undefined;
    event.preventDefault();
    event.stopPropagation();
    return key;
  }

  return (
    <div
      ref={scroller}
      className="blocks-view"
      data-dragging={drop && ""}
      tabIndex={-1}
      {...dragHandlers}
      onMouseDownCapture={extendsSelection}
      onClickCapture={(event) => {
        const key = extendsSelection(event);
        if (key) extendSelection(doc, key);
      }}
      onClick={(event) => event.target === event.currentTarget && doc.blur()}
    >
      <div className="blocks-column">
        <Properties />
        <TopLevel />
        <AddBar />
      </div>
      {drop && createPortal(<div className="drop-line" style={drop.line} />, document.body)}
    </div>
  );
}

function TopLevel(): ReactNode {
  return <BlockList nodes={useDocumentState((state) => state.blocks)} />;
}

function settingsLabel({ pipeline }: DocumentState): string {
  const { inputs, variables, budget } = pipeline.frontmatter;
  if (budget !== undefined) return `$${budget} budget`;
  return inputs.size + variables.size > 0 ? "Properties" : "Inputs, variables and budget";
}

function Properties(): ReactNode {
  const label = useDocumentState(settingsLabel);
  const problems = useDocumentState((state) => state.frontmatterProblems);
  return (
    <div className="properties">
      <Button
        variant="ghost"
        small
        icon={Settings2}
        title="Pipeline settings"
        onClick={() => openOverlay({ type: "settings" })}
      >
        {label}
      </Button>
      <RunValues />
      <Problems problems={problems} />
    </div>
  );
}

function AddBar(): ReactNode {
  const doc = useDocument();
  const key = useDocumentState((state) => state.blocks.at(-1)?.key ?? "");
  const empty = useDocumentState((state) => state.pipeline.cells.length === 0);
  return (
    <div className="add-bar" data-empty={empty || undefined}>
      {empty && (
        <p>
          <strong>No cells yet</strong>
          Cells are what a pipeline runs, from top to bottom. Add one here, or type <kbd>/</kbd> on an empty line.
        </p>
      )}
      {(["shell", "ai", "approval"] as const).map((kind) => (
        <Button
          key={kind}
          variant={empty ? "default" : "ghost"}
          icon={kindLook(kind).icon}
          aria-label={`Add ${KINDS[kind].label} cell`}
          onClick={() => {
            insertKind(doc, { key }, kind);
            startEditing(doc);
          }}
        >
          {KINDS[kind].label}
        </Button>
      ))}
      <Button
        variant={empty ? "default" : "ghost"}
        icon={Type}
        aria-label="Add text"
        onClick={() => doc.focusBlock(key)}
      >
        Text
      </Button>
      <Button
        variant={empty ? "default" : "ghost"}
        icon={Ellipsis}
        onClick={(event) => openInsertMenu(doc, { key }, event.currentTarget.getBoundingClientRect())}
      >
        More
      </Button>
    </div>
  );
}
