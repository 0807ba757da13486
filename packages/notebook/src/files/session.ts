import { applyPatches } from "@lanebook/document";
import type { Snapshot } from "@lanebook/kernel/server";
import { createStore } from "zustand";
import { api, ApiError, unwrap, useConnection } from "../api/index.ts";
import { patchesBetween } from "../document/difference.ts";
import { betweenKeys } from "../document/keystrokes.ts";
import { createDocument, type OpenDocument } from "../document/store.ts";
import { commitTyping, heldPatches } from "../document/pacing.ts";
import { afterPaint } from "../ui/loadable.tsx";
import { type Draft, keepDraft } from "./drafts.ts";
import { type Choice, clashesIn, type Merge, mergeTexts, settle } from "./merge.ts";

const PAUSE_MS = 400;
/** Someone who never pauses is saved this often. */
const LONGEST_WAIT_MS = 3000;
/** Drafts are spaced by what they cost: all but the very longest documents get one for every key. */
const REST_PER_DRAFT = 10;
const LONGEST_DRAFT_WAIT_MS = 400;
const RETRY_MS = 3000;

/** Why the document cannot be saved now. Its edits wait in the draft. */
export type Obstacle =
  | { kind: "conflict"; onDisk: Snapshot }
  | { kind: "deleted" }
  | { kind: "offline" }
  | { kind: "refused"; message: string };

export interface SaveStatus {
  unsaved: boolean;
  obstacle?: Obstacle;
}

/** Keeps one open document and its file in step. */
export class FileSession {
  readonly doc: OpenDocument;
  readonly status = createStore<SaveStatus>(() => ({ unsaved: false }));
  readonly project: string;
  /** The file as it was when the document last agreed with it. */
  #base: Snapshot;
  #sent?: string;
  /** Requests go one at a time, so that an old answer never follows a newer one. */
  #queue: Promise<unknown> = Promise.resolve();
  #refreshQueued = false;
  #saveTimer?: ReturnType<typeof setTimeout>;
  #saveBy?: number;
  #draftDue = false;
  #nextDraftAt = 0;
  /** The text that the browser's storage is known to hold. */
  #drafted?: string;
  #hasDraft: boolean;

  constructor(project: string, path: string, start: Draft, onDisk: Snapshot | null) {
    this.project = project;
    this.doc = createDocument(path, start.text);
    this.#base = start.base;
    this.#sent = start.sent;
    this.#hasDraft = start.base !== onDisk;
    this.doc.subscribe((state, before) => state.source !== before.source && this.#changed());
    this.#reconcile(onDisk);
  }

  get path(): string {
    return this.doc.getState().path;
  }

  /** The version of the file that the document was last in step with. */
  get version(): string {
    return this.#base.version;
  }

  /** Closing the tab now would lose something. */
  get atRisk(): boolean {
    return this.#unsaved && this.#drafted !== this.#text;
  }

  get #text(): string {
    return this.doc.getState().source;
  }

  get #unsaved(): boolean {
    return this.#text !== this.#base.text || this.#sent !== undefined;
  }

  /** Saves now. True once the file holds exactly what the document shows, as far as the kernel has told. */
  flush(): Promise<boolean> {
    commitTyping();
    return this.#request(async () => {
      if (this.status.getState().obstacle || useConnection.getState() !== "connected") await this.#read();
      await this.#write();
    });
  }

  /** Takes in whatever has happened to the file. */
  refresh(): void {
    if (this.#refreshQueued) return;
    this.#refreshQueued = true;
    void this.#request(() => {
      this.#refreshQueued = false;
      return this.#read();
    });
  }

  /** Writes a deleted file again. */
  restore(): Promise<boolean> {
    return this.#request(() => this.#send(null));
  }

  mergeWith(onDisk: Snapshot): Merge {
    return mergeTexts(this.#base.text, this.#text, onDisk.text);
  }

  /** Ends a conflict. Whatever the choices drop of the person's own edits, undo brings back. */
  resolve(onDisk: Snapshot, choose: (clashIndex: number) => Choice): void {
    const merge = this.mergeWith(onDisk);
    this.#agree(
      onDisk,
      settle(merge, () => "mine"),
    );
    this.doc.applyPatches(patchesBetween(this.#text, settle(merge, choose)));
  }

  follow(path: string): void {
    void keepDraft(this.project, this.path);
    this.doc.setPath(path);
    this.writeDraft();
    this.refresh();
  }

  /** Gives up the edits of a file that is gone. */
  discard(): void {
    this.#sent = undefined;
    this.doc.takeOutsideText(this.#base.text);
    this.writeDraft();
  }

  writeDraft(): void {
    const started = performance.now();
    const [text, held] = [this.#text, heldPatches(this.doc)];
    const restMs = (performance.now() - started) * REST_PER_DRAFT;
    this.#nextDraftAt = started + Math.min(restMs, LONGEST_DRAFT_WAIT_MS);
    this.#draftDue = false;
    const draft = this.#unsaved || held.length > 0 ? { text, base: this.#base, sent: this.#sent } : undefined;
    if (!draft && !this.#hasDraft) return;
    this.#hasDraft = Boolean(draft);
    void keepDraft(this.project, this.path, draft, held).then((kept) => {
      this.#drafted = kept && draft ? applyPatches(text, held) : undefined;
    });
  }

  /** What is shown has changed, in the document or in an editor that is ahead of it. */
  draftSoon(): void {
    if (this.#draftDue) return;
    this.#draftDue = true;
    setTimeout(afterPaint, this.#nextDraftAt - performance.now(), () => this.#draftDue && this.writeDraft());
  }

  #changed(): void {
    const { unsaved, obstacle } = this.status.getState();
    if (unsaved !== this.#unsaved) this.status.setState({ unsaved: this.#unsaved });
    if (this.#hasDraft === this.#unsaved) this.draftSoon();
    else this.writeDraft();

    clearTimeout(this.#saveTimer);
    if (!this.#unsaved && !obstacle) return;
    this.#saveBy ??= Date.now() + LONGEST_WAIT_MS;
    this.#saveIn(Math.min(PAUSE_MS, this.#saveBy - Date.now()));
  }

  #saveIn(ms: number): void {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = setTimeout(betweenKeys, ms, this.#save);
  }

  readonly #save = (): void => {
    this.#saveBy = undefined;
    void this.#request(async () => {
      // An edit may have settled a conflict, and a file that was refused may be readable again.
      if (this.status.getState().obstacle) await this.#read();
      await this.#write();
    });
  };

  #request(talk: () => Promise<void>): Promise<boolean> {
    const done = this.#queue.then(talk).then(
      () => !this.status.getState().obstacle,
      (error: unknown) => {
        if (!(error instanceof ApiError)) throw error;
        const offline = error.status === 0 || error.status === 401;
        this.status.setState({ obstacle: offline ? { kind: "offline" } : { kind: "refused", message: error.message } });
        if (this.#unsaved) this.#saveIn(RETRY_MS);
        return false;
      },
    );
    this.#queue = done.catch(reportError);
    return done;
  }

  async #read(): Promise<void> {
    const { path, project } = this;
    const known = this.#base;
    const answer = await unwrap(api.files.changed.$get({ query: { path, project, since: known.version } }));
    if (path === this.path) this.#reconcile(answer.changed ? answer.onDisk : known);
  }

  /** Goes round again when a change on disk was merged in, or more was typed meanwhile. */
  async #write(): Promise<void> {
    while (this.#unsaved && !this.status.getState().obstacle) await this.#send(this.#base.version);
  }

  async #send(version: string | null): Promise<void> {
    const { path, project } = this;
    const text = (this.#sent = this.#text);
    this.writeDraft();
    const result = await unwrap(api.files.save.$post({ json: { path, project, text, version } }));
    this.#sent = undefined;
    if (result.saved) this.#agree({ text, version: result.version }, this.#text);
    else if (path === this.path) this.#reconcile(result.onDisk);
  }

  #reconcile(onDisk: Snapshot | null): void {
    if (onDisk?.text === this.#sent && onDisk) this.#base = onDisk;
    this.#sent = undefined;
    if (onDisk && onDisk.version !== this.#base.version) commitTyping();
    const merge = onDisk && this.mergeWith(onDisk);
    if (merge && clashesIn(merge).length === 0)
      return this.#agree(
        onDisk,
        settle(merge, () => "mine"),
      );
    const known = this.status.getState().obstacle;
    if (known?.kind === "conflict" && known.onDisk.version === onDisk?.version) return;
    this.status.setState({
      unsaved: this.#unsaved,
      obstacle: onDisk ? { kind: "conflict", onDisk } : { kind: "deleted" },
    });
  }

  /** `text` holds all of `onDisk`'s changes. */
  #agree(onDisk: Snapshot, text: string): void {
    this.#base = onDisk;
    if (this.status.getState().obstacle) this.status.setState({ obstacle: undefined });
    this.doc.takeOutsideText(text);
    this.#changed();
  }
}
