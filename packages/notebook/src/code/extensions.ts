import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, tooltips, type ViewUpdate } from "@codemirror/view";
import { toLf } from "@lanebook/document";
import { patchesBetween } from "../document/difference.ts";
import { toChanges } from "../document/history.ts";
import type { Annotations } from "./annotations.ts";
import { highlighter } from "./languages.ts";

const setReferences = StateEffect.define<DecorationSet>();
const references = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) =>
    effects.find((effect) => effect.is(setReferences))?.value ?? marks.map(changes),
  provide: (field) => EditorView.outerDecorations.from(field),
});

/** Marks a change that came from the document, so that it is not sent back there. */
const fromDocument = Annotation.define<true>();

/** What every editor has. None keeps a history: undo belongs to the document. */
export function editorBasics(
  label: string,
  complete: CompletionSource,
  onEdit: (update: ViewUpdate) => void,
): Extension {
  return [
    // The document's offsets hold only if a stray carriage return stays a character.
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of(toLf),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorView.updateListener.of((update) => {
      if (update.docChanged && !update.transactions.some((each) => each.annotation(fromDocument))) onEdit(update);
    }),
    references,
    syntaxHighlighting(highlighter),
    bracketMatching(),
    autocompletion({ override: [complete], icons: false }),
    // Groups of blocks clip what they hold.
    tooltips({ parent: document.body }),
    keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab, ...defaultKeymap]),
  ];
}

export function showText(view: EditorView, text: string): void {
  const shown = view.state.doc.toString();
  if (shown === text) return;
  // Line by line, so that a caret between two changes stays where it is.
  view.dispatch({ changes: toChanges(patchesBetween(shown, text), shown.length), annotations: fromDocument.of(true) });
}

/** `shift` is where the annotated text starts in the editor. */
export function showAnnotations(view: EditorView, annotations: Annotations, shift = 0): void {
  const at = (offset: number): number => Math.min(offset + shift, view.state.doc.length);
  const marks = annotations.references
    .filter(({ start, end }) => at(start) < at(end))
    .map(({ start, end, reference }) =>
      Decoration.mark({ class: "reference", attributes: { "data-reference": reference.text } }).range(
        at(start),
        at(end),
      ),
    );
  const problems = annotations.problems.map(({ span, severity, message, fix }) => ({
    from: at(span.start),
    to: at(span.end),
    severity,
    message: `${message}\n${fix}`,
  }));
  view.dispatch({ effects: setReferences.of(Decoration.set(marks, true)) }, setDiagnostics(view.state, problems));
}
