import { relative } from "node:path";
import type { RunEvent, Stamp } from "@lanebook/engine";
import { logSize } from "../../logs/files.ts";
import { StoreError } from "../../store/errors.ts";
import type { RunSummary } from "../../store/history.ts";
import type { Store } from "../../store/store.ts";
import { isInside } from "../paths.ts";
import type { EventHub } from "../stream/hub.ts";
import { paced } from "../stream/pace.ts";
import type { HostedRuns } from "./hosted.ts";

const POLL_MS = 100;
/** More than this is left for the tabs that care to fetch. */
const MOST_EVENTS = 2000;

export interface ProjectRun extends RunSummary {
  /** The pipeline's path in the project. */
  file: string;
}

export interface RunNews {
  summary: ProjectRun;
  /** Its latest events, unless they are too many. A tab that finds a gap before them fetches the rest. */
  events: RunEvent[];
}

interface Sources {
  project: string;
  store: Store;
  events: EventHub;
  runs: HostedRuns;
}

/** Publishes what runs do. It reads the store, so a run in this process and one in a terminal look the same. */
export class RunFeed {
  /** Looks now, rather than at the next poll. */
  readonly nudge = paced(() => this.#look());
  readonly #sources: Sources;
  readonly #timer = setInterval(() => this.#look(), POLL_MS).unref();
  /** The last event published of each run that is going. */
  readonly #published = new Map<string, number>();
  readonly #logSizes = new Map<Stamp, number>();
  #cursor: number;
  #holdings: string;
  #closed = false;

  constructor(sources: Sources) {
    this.#sources = sources;
    this.#cursor = sources.store.changes().cursor;
    this.#holdings = JSON.stringify(sources.runs.holdings());
  }

  /** The store is shared by all of the user's projects, and this kernel shows only its own. */
  ours(summary: RunSummary | undefined): ProjectRun | undefined {
    const { project } = this.#sources;
    return summary && isInside(project, summary.path)
      ? { ...summary, file: relative(project, summary.path) }
      : undefined;
  }

  /** Somebody has read this much of a log, and will hear when there is more. */
  watchLog(stamp: Stamp, size: number): void {
    this.#logSizes.set(stamp, Math.min(size, this.#logSizes.get(stamp) ?? size));
  }

  sendNow(): void {
    this.#look();
    this.#sources.events.flush();
  }

  close(): void {
    this.#look();
    this.#closed = true;
    clearInterval(this.#timer);
  }

  #look(): void {
    if (this.#closed || !this.#sources.events.hasListeners) return;
    try {
      const holdings = this.#sources.runs.holdings();
      this.#publishLogs(holdings.lingering);
      this.#publishRuns();
      if (this.#holdings !== (this.#holdings = JSON.stringify(holdings))) {
        this.#sources.events.publish("holdings", holdings);
      }
    } catch (error) {
      // The next look tries again, and meanwhile each request that needs the store reports the fault.
      if (!(error instanceof StoreError)) throw error;
    }
  }

  #publishRuns(): void {
    const { store, events } = this.#sources;
    const { cursor, runs } = store.changes(this.#cursor);
    for (const run of runs) {
      const summary = this.ours(store.summary(run));
      if (!summary) continue;
      const after = this.#published.get(run) ?? 0;
      const count = summary.seq - after;
      events.publish("run", { summary, events: count > MOST_EVENTS ? [] : store.events(run, after, count) });
      if (summary.status === "running") this.#published.set(run, summary.seq);
      else this.#published.delete(run);
    }
    this.#cursor = cursor;
  }

  #publishLogs(lingering: string[]): void {
    const { store, events } = this.#sources;
    for (const [stamp, known] of this.#logSizes) {
      // Asked before the size, so that a log is never dropped between its last write and its run's end.
      const mayGrow = lingering.includes(runOf(stamp)) || this.#isGoing(runOf(stamp));
      const size = logSize(store.home, stamp);
      if (size !== known) events.publish("log-grew", stamp);
      if (mayGrow) this.#logSizes.set(stamp, size);
      else this.#logSizes.delete(stamp);
    }
  }

  #isGoing(run: string): boolean {
    const { runs, store } = this.#sources;
    return runs.going().some(({ id }) => id === run) || store.hasLiveOwner(run);
  }
}

export function runOf(stamp: Stamp): string {
  return stamp.slice(0, stamp.indexOf("/"));
}
