import { foldEvent, type InstanceState, type Key, type RunEvent, type RunState } from "@lanebook/engine";
import { useEffect, useSyncExternalStore } from "react";
import { api, onResync, refresher, subscribe, unwrap } from "../api/index.ts";

/** A run that nothing holds stays this long, so that passing it from one view to the next fetches nothing. */
const GRACE_MS = 1000;
const LARGE_RUN = 1000;
const INSTANCES_PER_MS = 20;
const LONGEST_WAIT_MS = 500;

/** A run's events, folded. `state` changes in place, so a view that reads more than one instance calls `useRunChanges`. */
export class TrackedRun {
  readonly state: RunState;
  /** The pipeline's path in the project. */
  readonly file: string;
  /** All that it has folded, in order. */
  readonly events: RunEvent[];
  /** The run as it is now. It is another only if this one is rewound. */
  present: TrackedRun = this;
  version = 0;
  /** What `children` has answered since the last events. */
  readonly #listed = new Map<Key | undefined, InstanceState[]>();
  readonly #children = new Map<Key | undefined, Set<Key>>();

  constructor(file: string, started: RunEvent) {
    this.file = file;
    this.state = foldEvent(undefined, started);
    this.events = [started];
  }

  /** It shows a moment in the past, so its clocks stand still and its questions cannot be answered. */
  get isRewound(): boolean {
    return this.present !== this;
  }

  /** The run as it was just after the event with this `seq`. */
  rewoundTo(seq: number): TrackedRun {
    const [started] = this.events;
    if (!started || seq >= this.state.seq) return this;
    const past = new TrackedRun(this.file, started);
    past.present = this;
    past.fold(this.events.slice(1, seq));
    return past;
  }

  /** Skips the events that it already has, and stops at a gap. */
  fold(events: RunEvent[]): void {
    this.#listed.clear();
    for (const event of events) {
      if (event.seq !== this.state.seq + 1) continue;
      foldEvent(this.state, event);
      this.events.push(event);
      if (event.type !== "cells-added") continue;
      for (const { key, parent } of event.cells) {
        this.#children.set(parent, (this.#children.get(parent) ?? new Set<Key>()).add(key));
      }
    }
  }

  /** The instances directly inside one, or at the top, in order. Of a revised cell, only the latest version. */
  children(parent: Key | undefined): InstanceState[] {
    const known = this.#listed.get(parent);
    if (known) return known;
    const children: InstanceState[] = [];
    this.#listed.set(parent, children);
    for (const key of this.#children.get(parent) ?? []) {
      const child = this.state.instances.get(key);
      if (child?.listed && !child.replacedBy && child.parent === parent) children.push(child);
    }
    return children.sort((a, b) => a.position - b.position);
  }

  descendants(parent: Key | undefined): InstanceState[] {
    return this.children(parent).flatMap((child) => [child, ...this.descendants(child.key)]);
  }

  /** The latest version of the instance with this key. */
  latest(key: Key): InstanceState | undefined {
    const instance = this.state.instances.get(key);
    return instance?.replacedBy ? this.latest(instance.replacedBy) : instance;
  }
}

interface Entry {
  /** Absent until it has caught up for the first time. */
  run?: TrackedRun;
  holders: number;
  announcement?: ReturnType<typeof setTimeout>;
  catchUp(): void;
}

const entries = new Map<string, Entry>();
const listeners = new Set<(run: TrackedRun) => void>();

function announce(run: TrackedRun): void {
  run.version++;
  for (const listener of listeners) listener(run);
}

/** Drawing a run takes time for each instance, so a large one is drawn less often, and in a task of its own. */
function announceSoon(entry: Entry): void {
  if (!entry.run) return;
  const { instances, status } = entry.run.state;
  if (instances.size < LARGE_RUN) return announce(entry.run);
  const waitMs = status === "running" ? Math.min(instances.size / INSTANCES_PER_MS, LONGEST_WAIT_MS) : 0;
  entry.announcement ??= setTimeout(() => {
    entry.announcement = undefined;
    if (entry.run) announce(entry.run);
  }, waitMs);
}

/** Hears of each run that is held, when it has loaded and whenever it moves on. */
export function onRunChange(listener: (run: TrackedRun) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function trackedRun(id: string | undefined): TrackedRun | undefined {
  return id === undefined ? undefined : entries.get(id)?.run;
}

function newEntry(id: string): Entry {
  const entry: Entry = {
    holders: 0,
    catchUp: refresher(async () => {
      let { run } = entry;
      for (let more = true; more;) {
        const query = { after: String(run?.state.seq ?? 0) };
        const page = await unwrap(api.runs[":run"].events.$get({ param: { run: id }, query }));
        const events = page.events as RunEvent[];
        run ??= events[0] && new TrackedRun(page.file, events[0]);
        run?.fold(events);
        more = page.more;
      }
      entry.run = run;
      announceSoon(entry);
    }),
  };
  entries.set(id, entry);
  return entry;
}

/** Loads a run and keeps it up to date until the returned function is called. */
export function holdRun(id: string): () => void {
  const known = entries.get(id);
  const entry = known ?? newEntry(id);
  entry.holders++;
  if (!known) entry.catchUp();
  return () => {
    setTimeout(() => --entry.holders === 0 && entries.delete(id), GRACE_MS);
  };
}

/** Holds exactly the runs that it was last given. */
export class RunHolder {
  readonly #releases = new Map<string, () => void>();

  hold(ids: Set<string>): void {
    for (const id of ids) if (!this.#releases.has(id)) this.#releases.set(id, holdRun(id));
    for (const [id, release] of this.#releases) {
      if (ids.has(id)) continue;
      this.#releases.delete(id);
      release();
    }
  }
}

subscribe("run", ({ summary, events }) => {
  let entry = entries.get(summary.id);
  // A run that has just begun comes whole, and will be wanted in a moment.
  if (!entry && events[0]?.seq === 1) {
    entry = Object.assign(newEntry(summary.id), { run: new TrackedRun(summary.file, events[0]) });
    holdRun(summary.id)();
  }
  entry?.run?.fold(events);
  if (entry) announceSoon(entry);
  if (entry && (entry.run?.state.seq ?? 0) < summary.seq) entry.catchUp();
});

// Its runs name the file in their events, and so are read again.
subscribe("file-moved", ({ from }) => {
  for (const entry of entries.values()) {
    if (entry.run?.file !== from) continue;
    entry.run = undefined;
    entry.catchUp();
  }
});

onResync(() => entries.forEach((entry) => entry.catchUp()));

/** Draws the component again whenever the run moves on. The number that it returns changes then too. */
export function useRunChanges(run: TrackedRun | undefined): number | undefined {
  return useSyncExternalStore(onRunChange, () => run?.version);
}

/** Any run of the project, live or past, once it has loaded. The component is drawn again as it moves on. */
export function useRun(id: string | undefined): TrackedRun | undefined {
  useEffect(() => (id === undefined ? undefined : holdRun(id)), [id]);
  const run = useSyncExternalStore(onRunChange, () => trackedRun(id));
  useRunChanges(run);
  return run;
}
