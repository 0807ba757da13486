import { basename, join } from "node:path";
import { globSync } from "tinyglobby";
import { originOf, PROJECT_AGENTS } from "../../agents/generated.ts";
import { readAgentFile } from "../../agents/list.ts";
import { readDocument } from "../../project/read.ts";
import { versionOf } from "../files/disk.ts";
import { Poller } from "../files/poller.ts";
import type { Kernel } from "../kernel.ts";

/** The names of the agents that something other than this notebook has brought or changed, such as `git pull`. */
export interface AgentNews {
  added: string[];
  changed: string[];
}

/** Tells the notebook of changes in the project's agent folder. */
export class AgentWatch {
  readonly #kernel: Kernel;
  readonly #poller = new Poller({ capacity: 2000, everyMs: 500 }, () => this.look());
  /** By absolute path. */
  #versions = new Map<string, string>();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    kernel.onClose(() => this.#poller.close());
    this.#read();
  }

  /** `own` is a file that the notebook has just written, which is no news to the person. */
  look(own?: string): void {
    const before = this.#versions;
    const news: AgentNews = { added: [], changed: [] };
    for (const [path, source] of this.#read()) {
      if (path === own || before.get(path) === this.#versions.get(path)) continue;
      // These follow their pipelines, at every save.
      if (originOf(source) === "generated") continue;
      news[before.has(path) ? "changed" : "added"].push(readAgentFile(path).name ?? basename(path, ".md"));
    }
    this.#kernel.events.publish("agents-changed", news);
  }

  #read(): Map<string, string> {
    const cwd = join(this.#kernel.project, PROJECT_AGENTS);
    const options = { cwd, absolute: true, dot: true };
    for (const folder of [cwd, ...globSync("**", { ...options, onlyDirectories: true })]) this.#poller.watch(folder);
    const sources = new Map(
      globSync("**/*.md", options).map((path) => {
        this.#poller.watch(path);
        const read = readDocument(path);
        return [path, "source" in read ? read.source : ""];
      }),
    );
    this.#versions = new Map([...sources].map(([path, source]) => [path, versionOf(source)]));
    return sources;
  }
}
