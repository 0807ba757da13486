import { toast } from "sonner";
import { create } from "zustand";
import { api, onResync, subscribe, unwrap } from "../api/index.ts";
import { decodePath, documentUrl, navigate } from "../app/router.ts";
import { currentDocument } from "../document/context.ts";
import type { OpenDocument } from "../document/store.ts";
import { commitTyping, useHeldTyping } from "../document/pacing.ts";
import { adoptDraft } from "./drafts.ts";
import { FileSession } from "./session.ts";

/** Saved documents stay open, with their undo history, until there are more than this. */
const KEPT_OPEN = 20;

export type Opening =
  | { state: "open"; session: FileSession }
  | { state: "missing" }
  | { state: "failed"; message: string };

/** By path. A path with no entry is being opened, or has not been asked for. */
export const useOpenings = create<ReadonlyMap<string, Opening>>(() => new Map());
const underway = new Set<string>();

function setOpening(path: string, opening: Opening | undefined): void {
  const openings = new Map(useOpenings.getState());
  if (opening) openings.set(path, opening);
  else openings.delete(path);
  useOpenings.setState(openings, true);
}

const sessions = (): FileSession[] =>
  [...useOpenings.getState().values()].flatMap((opening) => (opening.state === "open" ? [opening.session] : []));

export const sessionAt = (path: string): FileSession | undefined => sessions().find((each) => each.path === path);
export const isShown = (path: string): boolean => decodePath(location.pathname) === decodePath(documentUrl(path));

export async function openFile(path: string): Promise<void> {
  const open = sessionAt(path);
  if (open) return open.refresh();
  if (underway.has(path)) return;
  underway.add(path);
  try {
    const { project, onDisk } = await unwrap(api.files.read.$get({ query: { path } }));
    const draft = await adoptDraft(project, path);
    const start = draft ?? (onDisk && { text: onDisk.text, base: onDisk });
    if (!start) return setOpening(path, { state: "missing" });
    const first = new FileSession(project, path, start, onDisk);
    if (draft && first.status.getState().unsaved) toast("Your unsaved edits were restored");
    const session = draft ? await withOtherDrafts(first) : first;
    const idle = sessions().filter((each) => !each.status.getState().unsaved && !isShown(each.path));
    for (const old of idle.slice(0, -KEPT_OPEN)) setOpening(old.path, undefined);
    setOpening(path, { state: "open", session });
    // Word of a change since the read above found nobody listening.
    session.refresh();
  } catch (error) {
    setOpening(path, { state: "failed", message: (error as Error).message });
  } finally {
    underway.delete(path);
  }
}

/** Each further draft is merged with the file once the one before it is saved, and so waits behind a conflict. */
async function withOtherDrafts(session: FileSession): Promise<FileSession> {
  const { project, path, doc } = session;
  const draft = (await session.flush()) && (await adoptDraft(project, path));
  if (!draft) return session;
  return withOtherDrafts(
    new FileSession(project, path, draft, { text: doc.getState().source, version: session.version }),
  );
}

export function closeFile(path: string): void {
  sessionAt(path)?.discard();
  setOpening(path, undefined);
}

/** The file has a new name: its document, with any unsaved edits, goes along. */
export function followMove({ from, to }: { from: string; to: string }): void {
  const session = sessionAt(from);
  if (!session || sessionAt(to)?.status.getState().unsaved) return;
  session.follow(to);
  setOpening(to, { state: "open", session });
  if (isShown(from)) navigate(documentUrl(to), { replace: true });
  setOpening(from, undefined);
}

/**
 * Saves every open document, since a pipeline may run another. True once the file of `doc` holds exactly what is
 * shown; otherwise the person has been told why not.
 */
export async function flush(doc: OpenDocument | undefined = currentDocument()): Promise<boolean> {
  commitTyping();
  const own = sessions().find((session) => session.doc === doc);
  const others = sessions().filter((session) => session !== own && session.status.getState().unsaved);
  const [saved] = await Promise.all([own?.flush() ?? true, ...others.map((session) => session.flush())]);
  const obstacle = own?.status.getState().obstacle;
  if (saved || !obstacle) return saved;
  const reasons = {
    conflict: "Resolve the conflict with the file on disk first.",
    deleted: "The file was deleted. Restore it first.",
    offline: "The kernel cannot be reached. Your edits are kept in this browser.",
  };
  toast.error("Not saved", {
    id: "not-saved",
    description: obstacle.kind === "refused" ? obstacle.message : reasons[obstacle.kind],
  });
  return false;
}

/** Saved documents that are out of sight catch up when they are next shown. */
function refreshAll(): void {
  for (const [path, opening] of useOpenings.getState()) {
    if (isShown(path) || (opening.state === "open" && opening.session.status.getState().unsaved)) void openFile(path);
  }
}

subscribe("files-changed", refreshAll);
subscribe("file-moved", followMove);
onResync(refreshAll);
addEventListener("focus", refreshAll);

useHeldTyping.subscribe(({ held }, before) => {
  const doc = (held ?? before.held)?.doc;
  sessions()
    .find((session) => session.doc === doc)
    ?.draftSoon();
});

// A hidden tab may be discarded without another word.
document.addEventListener("visibilitychange", () => {
  commitTyping();
  for (const session of sessions()) if (session.atRisk) session.writeDraft();
});

// Someone who turns to a terminal expects to find the file saved.
addEventListener("blur", () => {
  commitTyping();
  for (const session of sessions()) if (session.status.getState().unsaved) void session.flush();
});

addEventListener("beforeunload", (event) => {
  commitTyping();
  for (const session of sessions()) {
    if (!session.atRisk) continue;
    session.writeDraft();
    event.preventDefault();
  }
});
