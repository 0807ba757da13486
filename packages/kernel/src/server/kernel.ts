import type { Store } from "../store/store.ts";
import type { OpenProjects } from "./projects/open-projects.ts";
import type { RunFeed } from "./runs/feed.ts";
import type { HostedRuns } from "./runs/hosted.ts";
import type { EventHub } from "./stream/hub.ts";

/** What every feature's routes are given. */
export interface Kernel {
  /** The project's folder: absolute, with links resolved. */
  readonly project: string;
  /** The transcript that `lanebook trace --open` named. No request can name another. */
  transcript?: string;
  readonly store: Store;
  readonly events: EventHub;
  readonly runs: HostedRuns;
  readonly feed: RunFeed;
  /** All that this process serves, this one among them. */
  readonly projects: OpenProjects;
  /** Where webhooks are taken, under `lanebook serve`. Absent while this kernel fires no triggers. */
  webhookOrigin?: string;
  /** Prints and logs a bug of our own that the kernel outlives. */
  fault(during: string, error: unknown): void;
  /** Runs when the kernel stops, while the notebook can still hear events. */
  onClose(cleanUp: () => unknown): void;
}
