import { bodyOf, type Cell, KINDS, type Pipeline, slice } from "@lanebook/document";
import { type MouseEvent, type ReactNode, useRef, useState } from "react";
import { annotationsInBody } from "../code/annotations.ts";
import { codeEditing } from "../code/load.ts";
import { StaticCode } from "../code/StaticCode.tsx";
import { useDocument } from "../document/context.ts";
import type { CellNode } from "../document/outline.ts";
import type { Focus } from "../document/store.ts";
import { classes } from "../ui/classes.ts";
import { EarlyKeys } from "../ui/EarlyKeys.tsx";
import { onStandInFocus, STAND_IN } from "../ui/stand-in.ts";
import { SteadyHeight } from "../ui/SteadyHeight.tsx";
import { BODY_PLACEHOLDERS } from "./kinds.ts";

/** As in code.css. */
const PADDING_TOP = 4;

export function hasBody({ kind, syntax, options }: Cell): boolean {
  const { body } = KINDS[kind];
  if (body === "cells") return false;
  if (syntax.body && syntax.body.start < syntax.body.end) return true;
  return kind === "git" ? options.action === "commit" || options.action === "tag" : body !== "none";
}

export function languageOf({ source }: Pipeline, { kind, syntax: { code } }: Cell): string | undefined {
  return code ? slice(source, code.language) || "bash" : kind === "shell" ? "bash" : undefined;
}

interface CellBodyProps {
  node: CellNode;
  cell: Cell;
  /** Present while the body is being edited. */
  focus?: Focus;
}

/** What the person marked or clicked in static text, as offsets in it. */
function markedIn(element: Element): { anchor: number; head: number } | undefined {
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = getSelection() ?? {};
  if (!anchorNode || !focusNode || !element.contains(anchorNode) || !element.contains(focusNode)) return undefined;
  const offsetOf = (node: Node, offset: number): number => {
    const before = new Range();
    before.setStart(element, 0);
    before.setEnd(node, offset);
    return before.toString().length;
  };
  return { anchor: offsetOf(anchorNode, anchorOffset), head: offsetOf(focusNode, focusOffset) };
}

/** Static markup, until it has the focus and an editor takes its place. */
export function CellBody({ node, cell, focus }: CellBodyProps): ReactNode {
  const doc = useDocument();
  const frame = useRef<HTMLDivElement>(null);
  const editing = codeEditing.use();
  const [anchor, setAnchor] = useState<{ focus?: Focus; offset?: number }>({});
  const { pipeline } = doc.getState();
  const text = bodyOf(pipeline, cell);
  const language = languageOf(pipeline, cell);
  const { body } = KINDS[cell.kind];
  const placeholder = BODY_PLACEHOLDERS[language || body === "cells" || body === "none" ? "code" : body];
  const annotations = annotationsInBody(pipeline, cell, node.problems.length > 0);

  const label = `${KINDS[cell.kind].label} ${cell.id}`;

  function edit(element: Element): void {
    const marked = markedIn(element);
    doc.focusBlock(node.key, marked?.head ?? "end");
    setAnchor({ focus: doc.getState().focus, offset: marked?.anchor });
  }

  function onClick({ currentTarget, clientX, clientY }: MouseEvent): void {
    const firstLine = currentTarget.getBoundingClientRect().top + PADDING_TOP;
    // The browser takes a click just above the first line for its start, however far to the right it is.
    if (clientY > 0 && clientY <= firstLine && getSelection()?.isCollapsed)
      doc.focusBlock(node.key, { x: clientX, y: firstLine + PADDING_TOP });
    else edit(currentTarget);
  }

  return (
    <div ref={frame} className={classes("cell-body", language && "code")}>
      {focus && !editing && <EarlyKeys occasion={focus} />}
      <SteadyHeight frame={frame} showing={Boolean(focus && editing)}>
        {focus && editing ? (
          <editing.CellEditor
            blockKey={node.key}
            label={label}
            text={text}
            language={language}
            placeholder={placeholder}
            annotations={annotations}
            focus={focus}
            anchor={anchor.focus === focus ? anchor.offset : undefined}
          />
        ) : (
          <pre
            {...STAND_IN}
            className="static-code"
            aria-label={label}
            data-placeholder={placeholder}
            onClick={onClick}
            onFocus={onStandInFocus(edit)}
          >
            <StaticCode text={text} tokens={editing?.tokensOf(text, language)} annotations={annotations} />
          </pre>
        )}
      </SteadyHeight>
    </div>
  );
}
