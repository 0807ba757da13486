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

interface Schema extends DBSchema {
  drafts: { key: DraftKey; value: Draft };
}

/** How long a page that is being reloaded may take to let go of its drafts. */
const HANDOVER_MS = 400;

const tab = crypto.randomUUID();
// The browser frees this lock when the tab closes or crashes, which tells other tabs that its drafts are orphans.
void navigator.locks.request(tab, () => new Promise(() => {}));

let opened: Promise<IDBPDatabase<Schema>> | undefined;
const database = () =>
  (opened ??= openDB<Schema>("lanebook-drafts", 1, { upgrade: (db) => void db.createObjectStore("drafts") }));

/** Stores this tab's draft of a file, or removes it. False if the browser has no storage to give. */
export async function keepDraft(project: string, path: string, draft: Draft | undefined): Promise<boolean> {
  try {
    const db = await database();
    await (draft ? db.put("drafts", draft, [project, path, tab]) : db.delete("drafts", [project, path, tab]));
    return true;
  } catch {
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
        const { store, done } = db.transaction("drafts", "readwrite");
        const found = await store.get(key);
        if (found) await Promise.all([store.put(found, [project, path, tab]), store.delete(key), done]);
        return found;
      })
      .catch(() => undefined);
    if (draft) return draft;
  }
  return undefined;
}
