import { execFile } from "node:child_process";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { AgentEvent } from "@lanebook/engine";
import { guardTree } from "../processes/guardian.ts";

export type Changes = Omit<Extract<AgentEvent, { type: "files-changed" }>, "type">;

const TIME_LIMIT_MS = 15_000;
const MOST_OUTPUT_BYTES = 8 * 1024 * 1024;
const SETTINGS = ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.safecrlf=false", "core.quotePath=false"];
// The plumbing command ignores the user's settings for colour, prefixes and external tools.
const DIFF = ["--literal-pathspecs", "diff-index", "--cached"];

/** The working tree at one moment, in an index and an object folder of its own: the repository is only read. */
export class Snapshot {
  /** The top of the working tree, once taken. */
  top?: string;
  #tree?: string;
  #cleanUp?: () => Promise<void>;

  constructor(
    private readonly cwd: string,
    private env: NodeJS.ProcessEnv,
  ) {}

  /** Outside a repository, or where git is missing or too slow, nothing is taken. */
  async take(signal: AbortSignal): Promise<void> {
    const paths = await this.#git(["rev-parse", "--show-toplevel", "--git-path", "index", "--git-path", "objects"]);
    const [top, index, objects] = paths?.split("\n").map((path) => resolve(this.cwd, path)) ?? [];
    if (!top || !index || !objects) return;
    const folder = await mkdtemp(join(tmpdir(), "lanebook-tree-"));
    const release = guardTree({ folder });
    this.#cleanUp = () => rm(folder, { recursive: true, force: true }).finally(release);
    this.env = { ...this.env, GIT_INDEX_FILE: join(folder, "index"), GIT_OBJECT_DIRECTORY: folder };
    await mkdir(join(folder, "info"));
    await writeFile(join(folder, "info", "alternates"), `${objects}\n`);
    // Its file times spare git from reading unchanged files. A new repository has none.
    await cp(index, join(folder, "index"), { preserveTimestamps: true }).catch(() => {});
    if (await this.#stage(signal)) this.#tree = (await this.#git(["write-tree"]))?.trim();
    if (this.#tree) this.top = top;
  }

  /** What has changed since, in all of the tree or only in these absolute paths. */
  async changes(paths: string[] = []): Promise<Changes | undefined> {
    if (!this.#tree || !(await this.#stage())) return undefined;
    const [counts, diff = ""] = await Promise.all([
      this.#git([...DIFF, "--numstat", "-z", this.#tree, "--", ...paths]),
      this.#git([...DIFF, "--patch", this.#tree, "--", ...paths]),
    ]);
    if (counts === undefined) return undefined;
    const files = [...counts.matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g)].map(([, added, removed, path = ""]) => ({
      path,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }));
    return { files, diff };
  }

  async dispose(): Promise<void> {
    await this.#cleanUp?.();
  }

  async #stage(signal?: AbortSignal): Promise<boolean> {
    return (await this.#git(["add", "--all", "--ignore-errors"], signal)) !== undefined;
  }

  #git(args: string[], signal?: AbortSignal): Promise<string | undefined> {
    const options = { cwd: this.cwd, env: this.env, timeout: TIME_LIMIT_MS, maxBuffer: MOST_OUTPUT_BYTES, signal };
    return new Promise((resolve) => {
      execFile("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], options, (error, stdout) => {
        // With 1, `add` has left out a file that it cannot read.
        const usable = !error || error.code === 1 || error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER";
        resolve(usable ? stdout : undefined);
      });
    });
  }
}
