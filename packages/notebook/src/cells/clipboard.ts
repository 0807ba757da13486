import { toast } from "sonner";
import { takesOwnKeys } from "../commands/keys.ts";
import type { OpenDocument } from "../document/store.ts";
import { pastedFiles } from "../files/images.ts";
import { deleteSelection, paste, placeImages, selectionMarkdown } from "./actions.ts";

/** What was copied last. V pastes this, since a page may read the system's clipboard only on Ctrl+V or by asking. */
let copied = "";

export function hasCopied(): boolean {
  return copied !== "";
}

export function copySelection(doc: OpenDocument): void {
  copied = selectionMarkdown(doc) ?? copied;
  navigator.clipboard
    .writeText(copied)
    .catch(() => toast("Copied for this tab only: the browser refused its clipboard"));
}

export function pasteCopied(doc: OpenDocument): void {
  paste(doc, copied);
}

/** Makes the browser's own cut, copy and paste work on selected blocks. Returns the function that stops it. */
export function listenToClipboard(doc: OpenDocument): () => void {
  const handle = (event: ClipboardEvent): void => {
    const active = document.activeElement;
    if (!event.clipboardData || doc.getState().view !== "blocks") return;
    const files = pastedFiles(event.clipboardData);
    if (files.length > 0 && !event.clipboardData.getData("text/plain") && active?.closest(".cell-body")) {
      toast("A cell holds only text", { description: "Paste the image into the text above or below it." });
    }
    if (active && takesOwnKeys(active)) return;
    if (event.type === "paste") {
      event.preventDefault();
      return files.length > 0 ? void placeImages(doc, files) : paste(doc, event.clipboardData.getData("text/plain"));
    }
    const markdown = selectionMarkdown(doc);
    // Text that is marked, in an output for one, is the browser's to copy.
    if (!markdown || String(getSelection())) return;
    event.preventDefault();
    copied = markdown;
    event.clipboardData.setData("text/plain", markdown);
    if (event.type === "cut") deleteSelection(doc);
  };
  const stop = new AbortController();
  for (const type of ["cut", "copy", "paste"] as const)
    document.addEventListener(type, handle, { signal: stop.signal });
  return () => stop.abort();
}
