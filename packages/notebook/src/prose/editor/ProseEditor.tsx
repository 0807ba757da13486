import { $getRoot } from "lexical";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useDocument } from "../../document/context.ts";
import type { Focus } from "../../document/store.ts";
import { aimedAt } from "../handover.ts";
import { type Binding, UNWRITTEN } from "./binding.ts";
import { FormatBar } from "./FormatBar.tsx";
import { pressAt, startEditor } from "./setup.ts";

function placeCaret(binding: Binding, caret: Focus["caret"]): void {
  const { editor } = binding;
  const root = editor.getRootElement();
  root?.focus({ preventScroll: true });
  if (typeof caret === "object") {
    binding.select(aimedAt.get(caret) ?? { anchor: Infinity, focus: Infinity });
    // The same request comes again when the editor is drawn anew, as after the Source view.
    if (aimedAt.delete(caret)) pressAt(binding, caret.x, caret.y);
    return;
  }
  if (typeof caret === "number") binding.selectOffset(caret);
  else if (caret === undefined) editor.focus();
  else
    editor.update(() => $getRoot()[caret === "end" ? "selectEnd" : "selectStart"](), {
      discrete: true,
      tag: UNWRITTEN,
    });
  const node = getSelection()?.focusNode;
  (node instanceof Element ? node : node?.parentElement)?.scrollIntoView({ block: "nearest" });
}

export function ProseEditor({ blockKey, focus }: { blockKey: string; focus: Focus }): ReactNode {
  const doc = useDocument();
  const root = useRef<HTMLDivElement>(null);
  const [binding, setBinding] = useState<Binding>();

  useLayoutEffect(() => {
    if (!root.current) return undefined;
    const started = startEditor(root.current, doc, blockKey);
    setBinding(started.binding);
    return started.stop;
  }, [doc, blockKey]);

  useLayoutEffect(() => {
    if (binding) placeCaret(binding, focus.caret);
  }, [binding, focus]);

  return (
    <>
      <div
        ref={root}
        className="markdown"
        contentEditable
        role="textbox"
        aria-multiline
        aria-label="Text"
        tabIndex={0}
      />
      {binding && <FormatBar binding={binding} />}
    </>
  );
}
