import { execFile } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { AgentEvent } from "@lanebook/engine";
import { guardTree } from "../processes/guardian.ts";

export type Changes = Omit<Extract<AgentEvent, { type: "files-changed" }>, "type">;

const TIME_LIMIT_MS = 15_000;
const LARGEST_READ_BYTES = 1024 * 1024;
const MOST_READ_FILES = 2000;
const MOST_OUTPUT_BYTES = 64 * 1024 * 1024;

const SETTINGS = ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.safecrlf=false", "core.quotePath=false"];
const GIT = ["--literal-pathspecs", ...SETTINGS.flatMap((setting) => ["-c", setting])];
const STATUS = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules"];

/** The working tree at one moment, in an index and an object folder of its own: the repository is only read. */
export class Snapshot {
  /** The top of the working tree, if it is in one. */
  top?: string;
  #tree?: string;
  /** Files too large or too many to copy, such as an untracked data set. Their size and time stand for them. */
  #unread = new Map<string, string>();
  #cleanUp?: () => void;

  constructor(
    private readonly cwd: string,
    private env: NodeJS.ProcessEnv,
  ) {}

  /** Outside a repository, or where git is missing or too slow, nothing is taken. The cell runs regardless. */
  async take(signal: AbortSignal): Promise<void> {
    try {
      const paths = await this.#git(["rev-parse", "--show-toplevel", "--git-path", "index", "--git-path", "objects"]);
      const [top = "", index = "", objects = ""] = paths.split("\n").map((path) => resolve(this.cwd, path));
      this.top = top;
      this.#copyIndex(index, objects);
      this.#unread = await this.#stage([], signal);
      this.#tree = (await this.#git(["write-tree"])).trim();
    } catch {
      this.#tree = undefined;
    }
  }

  /** What has changed since, in all of the tree or only in these paths from its top. Nothing, if git cannot tell. */
  async changes(paths: string[] = []): Promise<Changes | undefined> {
    if (!this.#tree) return undefined;
    try {
      const unread = await this.#stage(paths);
      // The plumbing command ignores the user's settings for colour, prefixes and external tools.
      const output = await this.#git([
        "diff-index",
        "--cached",
        "--numstat",
        "--patch",
        "-z",
        this.#tree,
        "--",
        ...paths,
      ]);
      const [counts = "", ...patch] = output.split("\0\0");
      const files = [...counts.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)/g)].map(([, added, removed, path = ""]) => ({
        path,
        added: Number(added) || 0,
        removed: Number(removed) || 0,
      }));
      for (const path of paths.length > 0 ? paths : new Set([...this.#unread.keys(), ...unread.keys()])) {
        if (unread.get(path) !== this.#unread.get(path)) files.push({ path, added: 0, removed: 0 });
      }
      return { files, diff: patch.join("\0\0") };
    } catch {
      return undefined;
    }
  }

  dispose(): void {
    this.#cleanUp?.();
  }

  #copyIndex(index: string, objects: string): void {
    const folder = mkdtempSync(join(tmpdir(), "lanebook-tree-"));
    const release = guardTree({ folder });
    this.#cleanUp = () => {
      rmSync(folder, { recursive: true, force: true });
      release();
    };
    const copy = join(folder, "index");
    this.env = { ...this.env, GIT_INDEX_FILE: copy, GIT_OBJECT_DIRECTORY: folder };
    mkdirSync(join(folder, "info"));
    writeFileSync(join(folder, "info", "alternates"), `${objects}\n`);
    if (!existsSync(index)) return;
    // Git trusts a file's recorded time only if the index is newer, so the copy must not look newer than it is.
    const { atime, mtime } = statSync(index);
    copyFileSync(index, copy);
    utimesSync(copy, atime, mtime);
  }

  /** Brings our index up to date with the files, and gives those that it left unread. */
  async #stage(paths: string[], signal?: AbortSignal): Promise<Map<string, string>> {
    const read: string[] = [];
    const unread = new Map<string, string>();
    for (const entry of (await this.#git([...STATUS, "--", ...paths], { signal })).split("\0")) {
      // An entry that ends in a slash is another repository.
      if (entry === "" || entry[1] === " " || entry.endsWith("/")) continue;
      const path = entry.slice(3);
      const stat = entry[1] === "D" ? undefined : lstatSync(join(this.top ?? "", path), { throwIfNoEntry: false });
      const skip = this.#unread.has(path) || read.length >= MOST_READ_FILES || (stat?.size ?? 0) > LARGEST_READ_BYTES;
      if (skip) unread.set(path, `${stat?.size} ${stat?.mtimeMs}`);
      else read.push(path);
    }
    const input = `${read.join("\0")}\0`;
    if (read.length > 0)
      await this.#git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { signal, input });
    return unread;
  }

  #git(args: string[], { signal, input }: { signal?: AbortSignal; input?: string } = {}): Promise<string> {
    const options = {
      cwd: this.top ?? this.cwd,
      env: this.env,
      timeout: TIME_LIMIT_MS,
      maxBuffer: MOST_OUTPUT_BYTES,
      signal,
    };
    return new Promise((resolve, reject) => {
      const child = execFile("git", [...GIT, ...args], options, (error, stdout) =>
        error ? reject(error) : resolve(stdout),
      );
      child.stdin?.on("error", () => {}).end(input);
    });
  }
}
