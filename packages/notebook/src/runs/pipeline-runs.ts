import { type CellId, slice } from "@lanebook/document";
import type { RunState } from "@lanebook/engine";
import type { Given } from "@lanebook/kernel";
import type { Holdings } from "@lanebook/kernel/server";
import { createStore, useStore } from "zustand";
import { shallow } from "zustand/shallow";
import { api, onResync, refresher, subscribe, unwrap } from "../api/index.ts";
import { useDocument } from "../document/context.ts";
import { atPause } from "../document/keystrokes.ts";
import type { OpenDocument } from "../document/store.ts";
import { useChoices } from "./choices.ts";
import { declaredOnly, recallGiven, rememberGiven } from "./given.ts";
import { onRunChange, RunHolder, type TrackedRun, trackedRun } from "./tracked.ts";
import { byRelevance, type CellView, indexStandings, viewCells } from "./views.ts";

const TYPING_PAUSE_MS = 200;
const RUN_PAUSE_MS = 1000;
/** A run's last output is drawn before its stale marks are asked for. */
const ENDED_PAUSE_MS = 40;

export interface PipelineRunsState {
  views: Map<CellId, CellView>;
  /** The runs that matter now: those going, the last, the last of more than single cells and the last parked. */
  recent: TrackedRun[];
  /** Single cells that wait for the one before them, with their definitions when they were asked for. */
  queued: Map<CellId, string>;
  given: Given;
  /** Why the kernel cannot tell of this pipeline's runs. */
  error?: string;
}

/** The runs of one open document. The kernel owns them, so this only follows them while the document is shown. */
export class PipelineRuns {
  readonly doc: OpenDocument;
  readonly store = createStore<PipelineRunsState>(() => ({
    views: new Map(),
    recent: [],
    queued: new Map(),
    given: { inputs: {}, variables: {} },
  }));
  readonly #holder = new RunHolder();
  /** The file's absolute path, once the kernel has said it. */
  #path?: string;
  #standings = indexStandings([], 0);
  #known = new Set<string>();
  /** Runs heard of since the kernel was last asked, which its answer may not know yet. */
  #heard = new Set<string>();
  #timer?: ReturnType<typeof setTimeout>;
  #typingTimer?: ReturnType<typeof setTimeout>;
  #askedAbout?: string;
  #following = false;

  constructor(doc: OpenDocument) {
    this.doc = doc;
  }

  /** The document as it stands, and the values to run it with. */
  shown(): Given & { file: string; source: string } {
    const { path, source, pipeline } = this.doc.getState();
    return { file: path, source, ...declaredOnly(this.store.getState().given, pipeline.frontmatter) };
  }

  give(given: Given): void {
    this.store.setState({ given });
    if (this.#path) rememberGiven(this.#path, given);
    this.#askAfter(TYPING_PAUSE_MS);
  }

  /** Returns the function that stops it. */
  follow(): () => void {
    const isOurs = (file: string, path: string): boolean => path === this.#path || file === this.doc.getState().path;
    const stops = [
      onResync(this.#ask),
      useChoices.subscribe(() => this.#redraw()),
      onRunChange(({ file, state }) => isOurs(file, state.path) && this.#redraw()),
      this.doc.subscribe((now, before) => {
        if (now.source !== before.source || now.path !== before.path) this.#edited();
      }),
      subscribe("run", ({ summary: { id, file, path, status } }) => {
        if (!isOurs(file, path)) return;
        this.#heard.add(id);
        if (this.#known.size !== this.#known.add(id).size) this.#redraw();
        this.#askAfter(status === "running" ? RUN_PAUSE_MS : ENDED_PAUSE_MS);
      }),
    ];
    // A sub-pipeline may have been edited in another window.
    addEventListener("focus", this.#ask);
    this.#following = true;
    this.#ask();
    return () => {
      this.#following = false;
      removeEventListener("focus", this.#ask);
      for (const stop of stops) stop();
      clearTimeout(this.#timer);
      clearTimeout(this.#typingTimer);
      this.#holder.hold(new Set());
      this.store.setState({ views: new Map(), recent: [] });
    };
  }

  #askAfter(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#ask, ms);
  }

  /** Prose makes nothing stale, and over thousands of items the question is a costly one. */
  #edited(): void {
    clearTimeout(this.#typingTimer);
    this.#typingTimer = setTimeout(() => atPause(this.#askIfEdited), TYPING_PAUSE_MS);
  }

  readonly #askIfEdited = (): void => {
    if (this.#following && this.#askedAbout !== withoutProse(this.doc)) this.#ask();
  };

  readonly #ask = refresher(
    async () => {
      this.#heard = new Set();
      this.#askedAbout = withoutProse(this.doc);
      const { path, runs, cells, at } = await unwrap(api.pipeline.status.$post({ json: this.shown() }));
      this.#standings = indexStandings(cells, at);
      this.#known = new Set([...runs, ...this.#heard]);
      if (this.#path === undefined) this.#recall(path);
      else if (this.#path !== path) rememberGiven(path, this.store.getState().given);
      this.#path = path;
      if (this.store.getState().error) this.store.setState({ error: undefined });
      this.#redraw();
    },
    ({ message }) => this.store.setState({ error: message }),
  );

  #recall(path: string): void {
    const [recalled, typed] = [recallGiven(path), this.store.getState().given];
    if (Object.keys({ ...recalled.inputs, ...recalled.variables }).length === 0) return;
    this.store.setState({
      given: {
        inputs: { ...recalled.inputs, ...typed.inputs },
        variables: { ...recalled.variables, ...typed.variables },
      },
    });
    this.#ask();
  }

  #redraw(): void {
    if (!this.#following) return;
    const before = this.store.getState();
    const recent = [...this.#known].flatMap((id) => trackedRun(id) ?? []).sort(byRelevance);
    const { views, needed } = viewCells(this.doc.getState().pipeline, recent, this.#standings, before.views);
    this.#holder.hold(new Set([...this.#known, ...needed]));
    const next = {
      views: shallow(views, before.views) ? before.views : views,
      recent: shallow(recent, before.recent) ? before.recent : recent,
    };
    if (next.views !== before.views || next.recent !== before.recent) this.store.setState(next);
  }
}

/** The frontmatter, the top-level cells, and whether there are errors, which prose can hold too. */
function withoutProse(doc: OpenDocument): string {
  const { path, source, pipeline, places } = doc.getState();
  const parts = [{ start: 0, end: places[0]?.span.start ?? 0 }, ...pipeline.cells.map(({ span }) => span)];
  const hasErrors = pipeline.diagnostics.some(({ severity }) => severity === "error");
  return [path, hasErrors, ...parts.map((span) => slice(source, span))].join("\0");
}

const byDocument = new WeakMap<OpenDocument, PipelineRuns>();

export function runsOf(doc: OpenDocument): PipelineRuns {
  const runs = byDocument.get(doc) ?? new PipelineRuns(doc);
  byDocument.set(doc, runs);
  return runs;
}

export function usePipelineRuns<T>(select: (state: PipelineRunsState) => T): T {
  return useStore(runsOf(useDocument()).store, select);
}

export function useCellView(id: CellId): CellView | undefined {
  return usePipelineRuns(({ views }) => views.get(id));
}

/** What Stop stops: the runs that are going or, with none, the last if it is parked and any that left processes alive. */
export function stoppable(recent: TrackedRun[], { lingering }: Holdings): TrackedRun[] {
  const going = recent.filter(({ state }) => state.status === "running");
  if (going.length > 0) return going;
  return recent.filter(
    ({ state }, index) => (index === 0 && state.status === "waiting") || lingering.includes(state.id),
  );
}

/** The run that Resume carries on. Trying a fix on a single cell does not take its place. */
export function resumable(recent: TrackedRun[]): TrackedRun | undefined {
  if (recent[0]?.state.status === "running") return undefined;
  const run = recent.find(({ state }) => !state.settings.selection.only);
  return run && canResume(run.state) ? run : undefined;
}

/** A run that is parked at a question goes on when that is answered. */
export function canResume({ status, questions }: RunState): boolean {
  return status !== "running" && status !== "succeeded" && !(status === "waiting" && questions.size > 0);
}
