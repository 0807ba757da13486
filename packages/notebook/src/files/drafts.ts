import { applyPatches, narrowPatch, type Patch } from "@lanebook/document";
import type { Snapshot } from "@lanebook/kernel/server";
import { type DBSchema, type IDBPDatabase, openDB } from "idb";

/** Edits that are not on disk yet, with all that a later merge needs. */
export interface Draft {
  text: string;
  base: Snapshot;
  /** The text of a save that was never answered, and may have been written. */
  sent?: string;
}

/** Each tab has its own draft of a file, so two tabs never overwrite each other's. */
type DraftKey = [project: string, path: string, tab: string];

/** A whole draft is stored once for each save. What is typed in between is stored as patches, at any length of file. */
interface Schema extends DBSchema {
  drafts: { key: DraftKey; value: StoredDraft };
  typing: { key: DraftKey; value: { draftId: string; edits: Patch[][] } };
}

type StoredDraft = Draft & { id: string };

const STORES = ["drafts", "typing"] as const;

/** How long a page that is being reloaded may take to let go of its drafts. */
const HANDOVER_MS = 400;

const tab = crypto.randomUUID();
// The browser frees this lock when the tab closes or crashes, which tells other tabs that its drafts are orphans.
void navigator.locks.request(tab, () => new Promise(() => {}));

let opened: Promise<IDBPDatabase<Schema>> | undefined;
const database = () =>
  (opened ??= openDB<Schema>("lanebook", 1, { upgrade: (db) => STORES.forEach((name) => db.createObjectStore(name)) }));

/** By path: the whole draft that this tab stored last. */
const stored = new Map<string, StoredDraft>();

/**
 * Stores this tab's draft of a file, with the patches that an editor still holds back, or removes it. False if the
 * browser has no storage to give.
 */
export async function keepDraft(project: string, path: string, draft?: Draft, held: Patch[] = []): Promise<boolean> {
  const key: DraftKey = [project, path, tab];
  try {
    const writing = (await database()).transaction(STORES, "readwrite");
    const [drafts, typing] = [writing.objectStore("drafts"), writing.objectStore("typing")];
    if (!draft) {
      stored.delete(path);
      await Promise.all([drafts.delete(key), typing.delete(key), writing.done]);
      return true;
    }
    const last = stored.get(path);
    const whole = last?.base === draft.base && last.sent === draft.sent ? last : { ...draft, id: crypto.randomUUID() };
    stored.set(path, whole);
    const since =
      whole.text === draft.text ? [] : narrowPatch(whole.text, { start: 0, end: whole.text.length }, draft.text);
    await Promise.all([
      whole !== last && drafts.put(whole, key),
      typing.put({ draftId: whole.id, edits: [since, held] }, key),
      writing.done,
    ]);
    return stored.has(path);
  } catch {
    stored.delete(path);
    return false;
  }
}

/** Makes one draft that a closed tab left this tab's own. This tab must have none of that file. */
export async function adoptDraft(project: string, path: string): Promise<Draft | undefined> {
  const db = await database().catch(() => undefined);
  if (!db) return undefined;
  for (const key of await db.getAllKeys("drafts", IDBKeyRange.bound([project, path], [project, path, []]))) {
    if (key[2] === tab) continue;
    const draft = await navigator.locks
      .request(key[2], { signal: AbortSignal.timeout(HANDOVER_MS) }, async () => {
        const taking = db.transaction(STORES, "readwrite");
        const [drafts, typing] = [taking.objectStore("drafts"), taking.objectStore("typing")];
        const [found, typed] = await Promise.all([drafts.get(key), typing.get(key)]);
        if (!found) return undefined;
        if (typed?.draftId === found.id) found.text = typed.edits.reduce(applyPatches, found.text);
        stored.delete(path);
        await Promise.all([
          drafts.put(found, [project, path, tab]),
          drafts.delete(key),
          typing.delete(key),
          taking.done,
        ]);
        return found;
      })
      .catch(() => undefined);
    if (draft) return draft;
  }
  return undefined;
}
