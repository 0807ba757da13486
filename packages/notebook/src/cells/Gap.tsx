import { memo, type ReactNode, useRef } from "react";
import type { Spot } from "../app/overlay.ts";
import { useDocument } from "../document/context.ts";
import type { ProseNode } from "../document/outline.ts";
import type { Focus } from "../document/store.ts";
import { ProseBlock } from "../prose/ProseBlock.tsx";
import { classes } from "../ui/classes.ts";
import { useBlockFocus } from "./elements.ts";
import { openInsertMenu } from "./insertion.ts";
import { Problems } from "./Problems.tsx";

interface GapProps {
  node: ProseNode;
  focus?: Focus;
  selected: boolean;
}

/** What stands between two cells: a run of prose or nothing, and a way to put a cell there. */
export const Gap = memo(function Gap({ node, focus, selected }: GapProps) {
  const { key, text, problems } = node;
  const ref = useRef<HTMLDivElement>(null);
  useBlockFocus(ref, focus);
  const editing = focus?.editing ?? false;
  const open = Boolean(text) || editing;
  return (
    <div
      ref={ref}
      className={classes("gap", open && "open", selected && "selected")}
      data-block={key}
      tabIndex={focus && -1}
    >
      {open && <Adder spot={{ key, offset: 0 }} />}
      {open && <ProseBlock blockKey={key} text={text} focus={focus} />}
      <Problems problems={problems} within={key} />
      <Adder spot={{ key }} />
    </div>
  );
});

/** Out of the tab order: the keyboard has `/`. */
function Adder({ spot }: { spot: Spot }): ReactNode {
  const doc = useDocument();
  return (
    <button
      type="button"
      className="adder"
      tabIndex={-1}
      aria-label="Insert here"
      onClick={({ clientX, clientY }) => openInsertMenu(doc, spot, new DOMRect(clientX - 20, clientY))}
    />
  );
}
