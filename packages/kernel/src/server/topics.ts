import type { Stamp } from "@lanebook/engine";
import type { AgentNews } from "./agents/watch.ts";
import type { RunNews } from "./runs/feed.ts";
import type { Holdings } from "./runs/hosted.ts";

/** What the event stream carries, by topic. Each feature adds its own. */
export interface Topics {
  /** The kernel is about to exit. */
  "kernel-closing": null;
  /** A file that some tab has read was written, removed or created. */
  "files-changed": null;
  "file-moved": { from: string; to: string };
  "pipelines-changed": null;
  "agents-changed": AgentNews;
  /** "Describe it" has started, moved on or ended. */
  "draft-changed": null;
  /** A run of this project has moved on, in any process. */
  run: RunNews;
  /** A log that somebody has read is now longer. */
  "log-grew": Stamp;
  holdings: Holdings;
  "faults-changed": null;
  "settings-changed": null;
}

export type Message = { [Topic in keyof Topics]: { topic: Topic; data: Topics[Topic] } }[keyof Topics];

/** What the notebook receives. It passes the last `cursor` when it connects again. */
export interface Frame {
  cursor: string;
  /** Messages were lost before these, so whatever was built from earlier ones must be read afresh. */
  missed?: true;
  messages: Message[];
}
