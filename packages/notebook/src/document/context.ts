import { createContext, use } from "react";
import { create, useStore } from "zustand";
import type { DocumentState, OpenDocument } from "./store.ts";

export const DocumentContext = createContext<OpenDocument | undefined>(undefined);

export function useDocument(): OpenDocument {
  const doc = use(DocumentContext);
  if (!doc) throw new Error("useDocument needs a DocumentContext above it");
  return doc;
}

export function useDocumentState<T>(select: (state: DocumentState) => T): T {
  return useStore(useDocument(), select);
}

const useShown = create<{ doc?: OpenDocument }>(() => ({}));

/** The document on screen, for what stands outside it: the bars, the sidebar and commands. */
export function currentDocument(): OpenDocument | undefined {
  return useShown.getState().doc;
}

export function useCurrentDocument(): OpenDocument | undefined {
  return useShown((state) => state.doc);
}

/** Makes `doc` the current document until the returned function is called. */
export function showDocument(doc: OpenDocument): () => void {
  useShown.setState({ doc });
  return () => useShown.setState({ doc: undefined });
}
