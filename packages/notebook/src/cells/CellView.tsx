import "./cell.css";
import { isContainer } from "@lanebook/document";
import { Plus } from "lucide-react";
import { type ComponentType, type FocusEvent, memo, type ReactNode, useEffect, useRef } from "react";
import { useDocument } from "../document/context.ts";
import { type CellNode, firstGapIn, type OutlineNode } from "../document/outline.ts";
import type { Focus } from "../document/store.ts";
import { CellOutput, useCellStatus } from "../runs/index.ts";
import { Button } from "../ui/Button.tsx";
import { classes } from "../ui/classes.ts";
import { CellBody, hasBody } from "./CellBody.tsx";
import { CellHeader } from "./CellHeader.tsx";
import { blockAround, useBlockFocus } from "./elements.ts";
import { openInsertMenu } from "./insertion.ts";
import { unnamed } from "./naming.ts";
import { Problems } from "./Problems.tsx";

interface CellViewProps {
  node: CellNode;
  focus?: Focus;
  selected: boolean;
  /** Draws a container's children. It is passed in because it draws this too. */
  List: ComponentType<{ nodes: OutlineNode[] }>;
}

export const CellView = memo(function CellView({ node, focus, selected, List }: CellViewProps) {
  const doc = useDocument();
  const ref = useRef<HTMLElement>(null);
  useBlockFocus(ref, focus);
  // The node is replaced whenever the cell's text changes, so this needs no subscription.
  const cell = doc.place(node.key)?.cell;
  const status = useCellStatus(cell?.id ?? "");
  useEffect(() => void (status !== "pending" && unnamed.delete(node.key)), [status, node.key]);
  if (!cell) return null;
  const body = hasBody(cell);
  const titling = focus?.editing && (focus.caret === "title" || !body) ? focus : undefined;

  function onFocus({ target, currentTarget }: FocusEvent): void {
    if (blockAround(target) !== currentTarget || target.closest(".cell-body, .cell-header input")) return;
    const now = doc.getState().focus;
    if (now?.key !== node.key || now.editing) doc.enterBlock(node.key);
  }

  return (
    <section
      ref={ref}
      className={classes(
        "cell",
        isContainer(cell.kind) && "container",
        selected && "selected",
        focus?.editing && "editing",
      )}
      role="group"
      aria-label={cell.title ?? cell.id}
      data-block={node.key}
      data-cell-id={cell.id}
      data-kind={cell.kind}
      data-status={status}
      tabIndex={-1}
      onFocus={onFocus}
    >
      <CellHeader blockKey={node.key} cell={cell} status={status} titling={titling} />
      {body && <CellBody node={node} cell={cell} focus={focus?.editing && !titling ? focus : undefined} />}
      <Problems problems={node.problems} within={node.key} />
      <CellOutput id={cell.id} />
      {node.children.length > 0 && (
        <div className="cell-children">
          <List nodes={node.children} />
          {node.children.length === 1 && <FirstChild container={node.key} />}
        </div>
      )}
    </section>
  );
});

function FirstChild({ container }: { container: string }): ReactNode {
  const doc = useDocument();
  return (
    <Button
      variant="ghost"
      icon={Plus}
      className="first-child"
      onClick={(event) =>
        openInsertMenu(doc, { key: firstGapIn(container) }, event.currentTarget.getBoundingClientRect())
      }
    >
      Add a cell inside
    </Button>
  );
}
