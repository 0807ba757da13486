import { type DBSchema, openDB } from "idb";
import { createStore, type StoreApi } from "zustand";
import { api, unwrap } from "../../api/index.ts";
import type { DocumentState, OpenDocument } from "../../document/store.ts";
import type { Offsets } from "../flow/elements.ts";

interface Schema extends DBSchema {
  offsets: { key: [project: string, path: string]; value: Offsets };
}

async function connect() {
  const [{ path: project }, db] = await Promise.all([
    unwrap(api.project.$get()),
    openDB<Schema>("lanebook-graph", 1, { upgrade: (fresh) => void fresh.createObjectStore("offsets") }),
  ]);
  return { project, db };
}

let connection: ReturnType<typeof connect> | undefined;

/** Where a document's nodes have been dragged. It is kept in this browser, and never in the file. */
export class Positions {
  readonly store: StoreApi<Offsets> = createStore<Offsets>(() => new Map());
  readonly #doc: OpenDocument;

  constructor(doc: OpenDocument) {
    this.#doc = doc;
    doc.subscribe((now, before) => this.#followRenames(now, before));
    void this.#stored(async ({ project, db }) => {
      const kept = await db.get("offsets", [project, doc.getState().path]);
      if (kept && this.store.getState().size === 0) this.store.setState(kept, true);
    });
  }

  /** As one step on the document's undo stack. */
  change(next: Offsets): void {
    const previous = this.store.getState();
    if (previous.size === 0 && next.size === 0) return;
    this.#doc.applyPatches([], { view: { undo: () => this.#set(previous), redo: () => this.#set(next) } });
    this.#set(next);
  }

  #set(offsets: Offsets): void {
    this.store.setState(offsets, true);
    const { path } = this.#doc.getState();
    void this.#stored(({ project, db }) =>
      offsets.size > 0 ? db.put("offsets", offsets, [project, path]) : db.delete("offsets", [project, path]),
    );
  }

  #followRenames(now: DocumentState, before: DocumentState): void {
    const offsets = this.store.getState();
    if (offsets.size === 0 || (now.places === before.places && now.path === before.path)) return;
    const renamed = new Map<string, string>();
    for (const { cell, node } of before.places) {
      const id = cell && offsets.has(cell.id) ? now.byKey.get(node.key)?.cell?.id : undefined;
      if (cell && id !== undefined && id !== cell.id) renamed.set(cell.id, id);
    }
    if (renamed.size > 0 || now.path !== before.path)
      this.#set(new Map([...offsets].map(([id, offset]) => [renamed.get(id) ?? id, offset])));
  }

  /** In a browser that gives no storage, positions last as long as the page. */
  async #stored(use: (connected: Awaited<ReturnType<typeof connect>>) => Promise<unknown>): Promise<void> {
    await (connection ??= connect()).then(use).catch(() => (connection = undefined));
  }
}

const byDocument = new WeakMap<OpenDocument, Positions>();

export function positionsOf(doc: OpenDocument): Positions {
  const positions = byDocument.get(doc) ?? new Positions(doc);
  byDocument.set(doc, positions);
  return positions;
}
