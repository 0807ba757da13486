import { lineEnding, type Patch, replaceLines, trimBlankLines } from "@lanebook/document";
import {
  $createParagraphNode,
  $createRangeSelectionFromDom,
  $getRoot,
  $setSelection,
  type LexicalEditor,
  type NodeKey,
} from "lexical";
import type { RootContent } from "mdast";
import { toast } from "sonner";
import type { OpenDocument } from "../../document/store.ts";
import { followWords, pointAt, readSelection, type TextSelection, visibleText } from "../caret.ts";
import { definitionsOf } from "../definitions.ts";
import { parseChunks } from "../markdown/parse.ts";
import { commitTyping, Pacer } from "../../document/pacing.ts";
import { rewrite, type Rewritten } from "../writing/rewrite.ts";
import { $blankBefore, $typeBlank } from "./blanks.ts";
import { $export, $importBlock, type Surroundings } from "./convert.ts";
import { keepsCells } from "./guard.ts";
import { visibleOffset } from "./offsets.ts";

/** How many edits an escape stays provisional for. */
const PROVISIONAL_EDITS = 60;

/** Marks an update that is not to be written to the document. */
export const UNWRITTEN = "unwritten";

/** Joins an editor to one run of prose. The document is the truth: the editor only proposes patches to it. */
export class Binding {
  readonly editor: LexicalEditor;
  readonly doc: OpenDocument;
  readonly key: string;
  /** As they were when the editor was loaded, since its links were read against them. */
  surroundings: Surroundings;
  readonly #root: HTMLElement;
  readonly #pacer: Pacer;
  readonly #exported = new Map<NodeKey, RootContent[]>();
  /** The text that the editor is known to agree with. */
  #text = "";
  /** Edits are written against this. It lags while an escape may yet prove needless, as `\-` does once it is `-5`. */
  #origin = { text: "", edits: 0 };
  #writing = false;
  #commanding = false;
  #cost = 0;

  constructor(editor: LexicalEditor, root: HTMLElement, doc: OpenDocument, key: string) {
    this.editor = editor;
    this.#root = root;
    this.doc = doc;
    this.key = key;
    this.#pacer = new Pacer(doc, () => this.#cost);
    this.surroundings = this.#load();
  }

  /** Returns the function that ends it. */
  connect(): () => void {
    const stopReading = this.doc.subscribe(({ changedOutside }) => {
      const text = this.doc.place(this.key)?.node.text;
      if (!this.#writing && text !== undefined && text !== this.#text) this.reload(changedOutside);
    });
    const stopWriting = this.editor.registerUpdateListener(({ dirtyElements, tags }) => {
      for (const key of dirtyElements.keys()) this.#exported.delete(key);
      if ((dirtyElements.size > 0 && !tags.has(UNWRITTEN)) || this.#pacer.ahead) this.#edited();
    });
    // Every key command starts with a modifier, so the document is up to date by the time that one runs.
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const onKeyDown = ({ ctrlKey, metaKey, key }: KeyboardEvent) => {
      this.#commanding = ctrlKey || metaKey || key === "Escape";
      if (this.#commanding) commitTyping();
    };
    addEventListener("keydown", onKeyDown, options);
    return () => {
      commitTyping();
      stopReading();
      stopWriting();
      listening.abort();
    };
  }

  select({ anchor, focus }: TextSelection): void {
    const selection = getSelection();
    selection?.setBaseAndExtent(
      ...pointAt(this.#root, anchor, anchor < focus),
      ...pointAt(this.#root, focus, focus < anchor),
    );
    this.adoptSelection();
  }

  /** Lexical would learn of the page's selection only later, and a key may come first. */
  adoptSelection(): void {
    this.editor.update(
      () => {
        const selection = $createRangeSelectionFromDom(getSelection(), this.editor) ?? $getRoot().selectEnd();
        const node = selection.anchor.getNode();
        selection.format = "hasFormat" in node && selection.anchor.type === "text" ? (node.getFormat() as number) : 0;
        $setSelection(selection);
      },
      { discrete: true, tag: UNWRITTEN },
    );
  }

  /** `offset` counts in the source of the prose. */
  selectOffset(offset: number): void {
    const at = visibleOffset(this.#text, offset, this.surroundings.definitions);
    this.select({ anchor: at, focus: at });
  }

  /** Shows the document's text afresh, with the caret among the same words. `midTyping` keeps what leads up to it. */
  reload(midTyping = false): void {
    const selection = this.#root.contains(document.activeElement) && readSelection(this.#root);
    const shown = visibleText(this.#root);
    const blank = selection && midTyping ? this.editor.read(() => $blankBefore(shown.slice(0, selection.focus))) : "";
    this.surroundings = this.#load();
    if (!selection) return;
    const before = shown.slice(0, selection.focus - blank.length) + shown.slice(selection.focus);
    const moved = followWords(before, visibleText(this.#root));
    this.select({ anchor: moved(selection.anchor - blank.length), focus: moved(selection.focus - blank.length) });
    if (blank) this.editor.update(() => $typeBlank(blank), { discrete: true, tag: UNWRITTEN });
  }

  /** The text that `blocks` would be saved as. */
  spell(blocks: RootContent[], from = this.#text): Rewritten | undefined {
    const { source, pipeline } = this.doc.getState();
    return rewrite(from, blocks, {
      definitions: this.surroundings.definitions,
      ending: lineEnding(from.includes("\n") ? from : source),
      accept: (text) => keepsCells(pipeline, this.patchesFor(text)),
    });
  }

  patchesFor(text: string): Patch[] {
    const place = this.doc.place(this.key);
    return place ? replaceLines(this.doc.getState().source, place.span, text) : [];
  }

  #load(): Surroundings {
    const state = this.doc.getState();
    const around = { base: state.path, definitions: definitionsOf(state) };
    this.#pacer.forget();
    this.#text = this.doc.place(this.key)?.node.text ?? "";
    this.#origin = { text: this.#text, edits: 0 };
    this.#exported.clear();
    const nodes = parseChunks(this.#text, around.definitions).flatMap((chunk) => chunk.nodes);
    this.editor.update(
      () => {
        $setSelection(null);
        const blocks = nodes.map((node) => $importBlock(node, around));
        $getRoot()
          .clear()
          .splice(0, 0, blocks.length > 0 ? blocks : [$createParagraphNode()]);
      },
      { discrete: true, tag: UNWRITTEN },
    );
    return around;
  }

  #edited(): void {
    const composing = this.editor.isComposing();
    if (this.#commanding && !composing) return this.commit();
    const patches = () => this.patchesFor(this.#spellShown()?.text ?? this.#text);
    this.#pacer.typed({ patches, write: () => this.commit() }, { composing });
  }

  #spellShown(): Rewritten | undefined {
    const { text } = this.#origin;
    return this.spell(this.#blocks(false), text) ?? this.spell(this.#blocks(true), text);
  }

  #blocks(sourceAsText: boolean): RootContent[] {
    const options = { definitions: this.surroundings.definitions, sourceAsText };
    return this.editor.getEditorState().read(() =>
      $getRoot()
        .getChildren()
        .flatMap((node) => {
          if (sourceAsText) return $export(node, options);
          const blocks = this.#exported.get(node.getKey()) ?? $export(node, options);
          this.#exported.set(node.getKey(), blocks);
          return blocks;
        }),
    );
  }

  /** Writes what the editor shows to the document. */
  commit(): void {
    const started = performance.now();
    this.#pacer.forget();
    const origin = this.#origin;
    const written = this.#spellShown();
    if (!written) {
      toast.error("That edit was undone", {
        id: "unwritable",
        description: "Markdown cannot say it here without changing something else. The Source view takes any text.",
      });
      return this.reload();
    }
    this.#writing = true;
    try {
      this.doc.applyPatches(this.patchesFor(written.text), { typing: this.key });
    } finally {
      this.#writing = false;
    }
    this.#text = this.doc.place(this.key)?.node.text ?? trimBlankLines(written.text);
    if (!written.remedied || ++origin.edits > PROVISIONAL_EDITS) this.#origin = { text: this.#text, edits: 0 };
    this.#cost = performance.now() - started;
  }
}
