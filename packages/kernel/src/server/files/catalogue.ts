import { dirname, join } from "node:path";
import { MARKDOWN_EXTENSION } from "../../project/find.ts";
import { listPipelines } from "../../project/list.ts";
import { SHARED_PIPELINES } from "../../project/root.ts";
import type { Kernel } from "../kernel.ts";
import { confine } from "../paths.ts";
import { versionOf } from "./disk.ts";
import { Poller } from "./poller.ts";

export interface ListedPipeline {
  path: string;
  /** Its first heading. */
  title?: string;
  version: string;
}

/** Changes are announced so seldom that listing takes a fiftieth of the time at most, however large the project. */
const REST_PER_LISTING = 50;

/** The project's pipelines, and word of when they may have changed. */
export class Catalogue {
  readonly #kernel: Kernel;
  readonly #folders = new Poller({ capacity: 300, everyMs: 500 }, () => this.mayHaveChanged());
  #restUntil = 0;
  #announcement?: NodeJS.Timeout;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    kernel.onClose(() => {
      this.#folders.close();
      clearTimeout(this.#announcement);
    });
  }

  async list(): Promise<ListedPipeline[]> {
    const { project } = this.#kernel;
    const watch = (folder: string) => this.#folders.watch(join(project, folder));
    // A pull or a checkout touches `.git`, wherever its files land.
    const always = [".", ".git", SHARED_PIPELINES];
    always.forEach(watch);
    const started = performance.now();
    const files = (await listPipelines(project)).filter(({ path }) => canBeOpened(project, path));
    this.#restUntil = performance.now() + (performance.now() - started) * REST_PER_LISTING;
    [...new Set(files.map(({ path }) => dirname(path))), ...always].forEach(watch);
    return files.map(({ path, source }) => ({ path, title: titleOf(source), version: versionOf(source) }));
  }

  mayHaveChanged(): void {
    this.#announcement ??= setTimeout(
      () => {
        this.#announcement = undefined;
        this.#kernel.events.publish("pipelines-changed", null);
      },
      Math.max(0, this.#restUntil - performance.now()),
    );
  }
}

/** A link can lead out of the project. */
function canBeOpened(project: string, path: string): boolean {
  try {
    return MARKDOWN_EXTENSION.test(confine(project, path));
  } catch {
    return false;
  }
}

/** Stops at the first cell, whose code may hold comments that look like headings. */
function titleOf(source: string): string | undefined {
  const opening = source.replace(/^\uFEFF?(---\r?\n.*?\n---)?/s, "").split(/^(?:::|```)/m, 1)[0];
  return opening?.match(/^# +(.{1,200})/m)?.[1];
}
