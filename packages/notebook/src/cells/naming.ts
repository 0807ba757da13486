import { freshId, idProblem, renameCell, setTitle, slug } from "@lanebook/document";
import { toast } from "sonner";
import type { BlockKey } from "../document/outline.ts";
import { type Typing, typingIn } from "../document/pacing.ts";
import type { OpenDocument } from "../document/store.ts";

const ID_WORDS = 4;

/** Cells made here whose id nobody has chosen, and under which no result is kept yet. */
export const unnamed = new Set<BlockKey>();

/** The id of an `unnamed` cell follows its title. */
export function titleTyping(doc: OpenDocument, key: BlockKey, title: string): Typing {
  return typingIn(doc, key, `title ${key}`, (pipeline, cell) => {
    const wanted = slug(title).split("-").slice(0, ID_WORDS).join("-") || cell.kind;
    const id = freshId({ has: (other) => other !== cell.id && idProblem(pipeline, other) !== undefined }, wanted);
    const follows = unnamed.has(key) && cell.syntax.id && id !== cell.id;
    return [...setTitle(pipeline, cell, title), ...(follows ? renameCell(pipeline, cell, id) : [])];
  });
}

/** References follow. A refusal is shown as a toast. */
export function rename(doc: OpenDocument, key: BlockKey, typed: string): void {
  const id = typed.trim().replace(/^#/, "");
  if (!id || id === doc.place(key)?.cell?.id) return;
  const problem = idProblem(doc.getState().pipeline, id);
  if (problem) return void toast.error(problem);
  unnamed.delete(key);
  doc.editCell(key, (pipeline, cell) => renameCell(pipeline, cell, id));
}
