import { currentCompletions } from "@codemirror/autocomplete";
import { indentUnit } from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { EditorView, type KeyBinding, keymap, placeholder as placeholderText, type ViewUpdate } from "@codemirror/view";
import { setBody, trimBlankLines, trimLines } from "@lanebook/document";
import { type ReactNode, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { useDocument } from "../document/context.ts";
import type { BlockKey } from "../document/outline.ts";
import { commitTyping, Pacer, typingIn } from "../document/pacing.ts";
import type { Caret, Focus, OpenDocument } from "../document/store.ts";
import type { Annotations } from "./annotations.ts";
import { completeReference } from "./completion.ts";
import { editorBasics, showAnnotations, showText } from "./extensions.ts";
import { languageNamed } from "./languages.ts";

interface CellEditorProps {
  blockKey: BlockKey;
  label: string;
  text: string;
  /** Absent for a prompt, a question or a message. */
  language?: string;
  placeholder: string;
  annotations: Annotations;
  focus: Focus;
  /** Where the selection starts, if the caret is at the end of one. */
  anchor?: number;
}

/** Only a list that can be seen takes Esc and the arrows, not one that is still being looked up. */
const completing = (view: EditorView): boolean => currentCompletions(view.state).length > 0;

/** Keys that leave the editor: Esc, and an arrow at its edge. */
function exits(doc: OpenDocument, blockKey: BlockKey): KeyBinding[] {
  const arrow = (key: string, direction: -1 | 1, vertical: boolean): KeyBinding => ({
    key,
    run(view) {
      const { main } = view.state.selection;
      const reach = vertical ? view.moveToLineBoundary(main, direction > 0, true).head : main.head;
      const leaves = !completing(view) && main.empty && reach === (direction > 0 ? view.state.doc.length : 0);
      if (leaves) doc.stepFrom(blockKey, direction);
      return leaves;
    },
  });
  const escape = (view: EditorView): boolean => {
    if (completing(view)) return false;
    doc.selectBlock(blockKey);
    return true;
  };
  return [
    { key: "Escape", run: escape },
    arrow("ArrowUp", -1, true),
    arrow("ArrowDown", 1, true),
    arrow("ArrowLeft", -1, false),
    arrow("ArrowRight", 1, false),
  ];
}

function offsetOf(view: EditorView, caret: Caret): number {
  if (typeof caret === "object") return view.posAtCoords(caret, false);
  if (typeof caret === "number") return Math.min(caret, view.state.doc.length);
  return caret === "start" ? 0 : view.state.doc.length;
}

export function CellEditor({
  blockKey,
  label,
  text,
  language,
  placeholder,
  annotations,
  focus,
  anchor,
}: CellEditorProps): ReactNode {
  const doc = useDocument();
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);

  const [pacer] = useState(() => new Pacer(doc));

  function typed({ state }: ViewUpdate): void {
    pacer.typed(typingIn(doc, blockKey, blockKey, (pipeline, cell) => setBody(pipeline, cell, state.doc.toString())));
  }

  const create = useEffectEvent(
    (parent: HTMLElement | undefined) =>
      new EditorView({
        parent,
        doc: text,
        extensions: [
          Prec.highest(keymap.of(exits(doc, blockKey))),
          editorBasics(
            label,
            (context) => completeReference(context, doc.getState().pipeline, doc.place(blockKey)?.cell),
            typed,
          ),
          languageNamed(language) ?? EditorView.contentAttributes.of({ spellcheck: String(!language) }),
          placeholderText(placeholder),
          // A new line is indented as the others are. In a `<<-` heredoc or in Python, spaces cannot stand for a tab.
          indentUnit.of(/^(?:\t| {2,4})(?=\s*\S)/m.exec(text)?.[0] ?? "  "),
        ],
      }),
  );

  useLayoutEffect(() => {
    const view = create(host.current ?? undefined);
    editor.current = view;
    return () => {
      commitTyping();
      view.destroy();
    };
  }, [language]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || pacer.ahead) return;
    // A prompt is stored without blank lines at its ends, but the person may be about to type on one.
    const shown = view.state.doc.toString();
    const padded = !language && trimBlankLines(shown) === text;
    if (!padded) showText(view, text);
    showAnnotations(view, annotations, padded ? trimLines(shown, { start: 0, end: shown.length }).start : 0);
  }, [text, language, annotations, pacer]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view) return;
    view.focus();
    if (focus.caret === undefined) return;
    const head = offsetOf(view, focus.caret);
    view.dispatch({
      selection: { anchor: anchor === undefined ? head : offsetOf(view, anchor), head },
      scrollIntoView: true,
    });
  }, [focus, anchor, language]);

  return <div ref={host} />;
}
