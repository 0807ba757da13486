import { markdown } from "@codemirror/lang-markdown";
import type { ChangeSet } from "@codemirror/state";
import { search, searchKeymap } from "@codemirror/search";
import {
  Decoration,
  EditorView,
  keymap,
  lineNumbers,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { KIND_NAMES, type Patch } from "@lanebook/document";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { useDocument } from "../document/context.ts";
import { placeAt } from "../document/outline.ts";
import { commitTyping, Pacer } from "../document/pacing.ts";
import type { DocumentState, OpenDocument } from "../document/store.ts";
import { annotate } from "./annotations.ts";
import { completeReference } from "./completion.ts";
import { editorBasics, showAnnotations, showText } from "./extensions.ts";
import { languageNamed } from "./languages.ts";
import { SourceText } from "./source-text.ts";

const directives = new MatchDecorator({
  regexp: new RegExp(`^ *(:{2,} ?(${KIND_NAMES.join("|")})\\b.*|:{3,} *$)`, "gi"),
  decoration: Decoration.mark({ class: "token-directive" }),
});

const directiveLines = ViewPlugin.define(
  (view) => ({
    marks: directives.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = directives.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

/** Shows the document's source in `parent`, and keeps the two the same. Returns the function that ends it. */
function attach(doc: OpenDocument, parent: HTMLElement): () => void {
  let shown = new SourceText(doc.getState().source);
  let unwritten: ChangeSet | undefined;
  const pacer = new Pacer(doc);
  function patches(): Patch[] {
    const all: Patch[] = [];
    unwritten?.iterChanges((from, to, _from, _to, text) => all.push(shown.toPatch(from, to, text.toString())));
    return all;
  }
  function write(): void {
    const written = patches();
    unwritten = undefined;
    doc.applyPatches(written, { typing: "source" });
  }
  const view = new EditorView({
    parent,
    doc: shown.text,
    extensions: [
      editorBasics(
        "Source",
        (context) =>
          completeReference(
            context,
            doc.getState().pipeline,
            placeAt(doc.getState(), shown.toSource(context.pos))?.cell,
          ),
        ({ changes }) => {
          unwritten = unwritten?.compose(changes) ?? changes;
          pacer.typed({ patches, write });
        },
      ),
      // Frontmatter would read as a heading underlined by its closing dashes.
      markdown({
        extensions: { remove: ["SetextHeading"] },
        codeLanguages: languageNamed,
        completeHTMLTags: false,
        addKeymap: false,
      }),
      directiveLines,
      lineNumbers(),
      search({ top: true }),
      keymap.of(searchKeymap),
    ],
  });

  function follow({ source, pipeline, problems, sourceCaret }: DocumentState, before?: DocumentState): void {
    if (source !== before?.source) {
      shown = new SourceText(source);
      showText(view, shown.text);
    }
    // Held typing has moved the text, and is annotated once it is written.
    if (problems !== before?.problems && !pacer.ahead) {
      const references = [...pipeline.byId.values()].flatMap((cell) => cell.references);
      showAnnotations(
        view,
        annotate(references, problems, (offset) => shown.toShown(offset)),
      );
    }
    if (sourceCaret && sourceCaret !== before?.sourceCaret) {
      const anchor = Math.min(shown.toShown(sourceCaret.offset), shown.text.length);
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 160 }) });
      view.focus();
    }
  }

  follow(doc.getState());
  const unsubscribe = doc.subscribe(follow);
  return () => {
    commitTyping();
    unsubscribe();
    const place = placeAt(doc.getState(), shown.toSource(view.state.selection.main.head));
    view.destroy();
    if (doc.getState().view === "blocks" && place?.node.text) doc.selectBlock(place.node.key);
  };
}

export function SourceView(): ReactNode {
  const doc = useDocument();
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (host.current ? attach(doc, host.current) : undefined), [doc]);
  return <div ref={host} className="source-view" />;
}
