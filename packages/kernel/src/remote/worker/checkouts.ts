import { existsSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Git } from "../../git/command.ts";
import { GitFailure } from "../../git/failures.ts";
import { commitOf, operationInProgress } from "../../git/repository.ts";
import { digest } from "../../runs/world.ts";
import { unlessAborted } from "../../store/file-lock.ts";
import { isSameState, readState, unpack } from "../files.ts";
import type { Assignment } from "../messages.ts";

/** How long a checkout is held for the next cell of its lane, which a failure may have cut short. */
const HELD_MS = 3600_000;
const UNUSED_MS = 7 * 24 * 3600_000;

interface Use {
  busy: boolean;
  lane?: string;
  heldUntil: number;
  /** The run for which its remote branches and tags were last brought up to date. */
  run?: string;
}

const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });

/** A worker's copies of projects. Each attempt has one to itself, so that what changes in it is that attempt's doing. */
export class Checkouts {
  readonly #folder: string;
  readonly #mirrors: string;
  readonly #uses = new Map<string, Use>();
  readonly #fetches = new Map<string, { wanted: string; done: Promise<void> }>();

  constructor(workerFolder: string) {
    this.#folder = join(workerFolder, "checkouts");
    this.#mirrors = join(workerFolder, "mirrors");
    for (const folder of [this.#folder, this.#mirrors]) mkdirSync(folder, { recursive: true });
  }

  /** Does `work` in a checkout that has the assignment's files. */
  async use<Value>(
    assignment: Assignment,
    pack: string,
    signal: AbortSignal,
    work: (folder: string) => Promise<Value>,
  ) {
    const [folder, use] = this.#choose(assignment);
    try {
      const mirror = await this.#fetch(assignment, signal);
      const fill = (): Promise<void> => this.#fill(new Git({ cwd: folder, signal }), use, mirror, assignment, pack);
      const isUsed = existsSync(folder);
      await fill().catch(async (error: unknown) => {
        // A cell, or a crash, can leave a checkout in any state.
        await remove(folder);
        if (!isUsed || !(error instanceof GitFailure)) throw error;
        await fill();
      });
      utimesSync(folder, new Date(), new Date());
      return await work(folder);
    } finally {
      use.busy = false;
      use.heldUntil = assignment.task.lane?.goesOn ? Date.now() + HELD_MS : 0;
    }
  }

  #choose({ checkouts, task }: Assignment): [string, Use] {
    const lane = task.lane?.key;
    const free: [string, Use][] = [];
    for (let number = 0; ; number++) {
      const folder = join(this.#folder, `${checkouts}.${number}`);
      const known = this.#uses.get(folder);
      if (!known?.busy) free.push([folder, known ?? { busy: false, heldUntil: 0 }]);
      if (known) continue;
      const own = free.find(([, use]) => use.lane === lane);
      const [chosen = folder, use = { busy: true, heldUntil: 0 }] =
        own ?? free.find(([, { heldUntil }]) => heldUntil < Date.now()) ?? [];
      this.#uses.set(chosen, Object.assign(use, { busy: true, lane }));
      return [chosen, use];
    }
  }

  /** Once for each run, however many of its cells come at once. */
  async #fetch({ origin: { url, base }, run }: Assignment, signal: AbortSignal): Promise<string> {
    const mirror = join(this.#mirrors, digest(url));
    const wanted = `${run} ${base}`;
    let fetch = this.#fetches.get(mirror);
    if (fetch?.wanted !== wanted) {
      const update = (): Promise<void> => this.#update(mirror, url, base);
      const started = { wanted, done: (fetch?.done ?? Promise.resolve()).then(update, update) };
      started.done.catch(() => (started.wanted = ""));
      this.#fetches.set(mirror, (fetch = started));
    }
    await unlessAborted(
      fetch.done.catch(() => {}),
      signal,
    );
    await fetch.done;
    return mirror;
  }

  async #update(mirror: string, url: string, base: string): Promise<void> {
    const git = new Git({ cwd: mirror });
    try {
      if (existsSync(mirror)) {
        await git.change([
          "fetch",
          "--quiet",
          "--prune",
          "--",
          url,
          "+refs/heads/*:refs/heads/*",
          "+refs/tags/*:refs/tags/*",
        ]);
      } else {
        // Checkouts borrow its objects, so it must never drop any.
        const clone = ["clone", "--quiet", "--bare", "--no-local", "--config", "gc.pruneExpire=never"];
        await remove(`${mirror}.new`);
        await git.with({ cwd: this.#mirrors }).change([...clone, "--", url, `${mirror}.new`]);
        renameSync(`${mirror}.new`, mirror);
      }
    } catch (error) {
      throw error instanceof GitFailure
        ? new GitFailure(error.code, `it cannot fetch ${url}: ${error.message}`)
        : error;
    }
    if (!(await commitOf(git, base)))
      throw new GitFailure("unpushed", `${url} has no commit ${base.slice(0, 10)}; push it and resume`);
  }

  async #fill(git: Git, use: Use, mirror: string, { origin, files, run }: Assignment, pack: string): Promise<void> {
    const { cwd } = git.place;
    const { remote, url, author } = origin;
    if (existsSync(cwd) && (!existsSync(join(cwd, ".git/HEAD")) || operationInProgress(cwd))) await remove(cwd);
    const isNew = !existsSync(cwd);
    const settings = Object.entries(author).flatMap(([name, value]) => (value ? [[`user.${name}`, value]] : []));
    if (isNew) {
      const configured = settings.map((setting) => `--config=${setting.join("=")}`);
      const clone = ["clone", "--quiet", "--shared", "--no-checkout", `--origin=${remote}`, ...configured];
      await git.with({ cwd: this.#folder }).read(...clone, mirror, cwd);
    } else if (use.run !== run) {
      const refs = [`+refs/heads/*:refs/remotes/${remote}/*`, "+refs/tags/*:refs/tags/*"];
      await git.read("fetch", "--quiet", "--prune", "--no-auto-maintenance", mirror, ...refs);
      for (const setting of settings) await git.read("config", "--", ...setting);
    }
    if (isNew || use.run !== run) await git.read("config", "--", `remote.${remote}.url`, url);
    use.run = run;
    if (!isNew && isSameState(await readState(git), files)) return;

    const { head, branch, staged, working } = files;
    await unpack(git, pack);
    await git.read("checkout", "--quiet", "--force", ...(branch === undefined ? ["--detach"] : ["-B", branch]), head);
    if (working !== head) await git.read("read-tree", "--reset", "-u", working);
    if (!isNew) await git.read("clean", "--quiet", "-d", "--force", "--force");
    if (existsSync(join(cwd, ".gitmodules"))) await git.change(["submodule", "update", "--init", "--recursive"]);
    if (staged !== working) await git.read("read-tree", "--reset", staged);
  }

  /** Removes the checkouts of a worktree that is done with. */
  release(checkouts: string): Promise<void> {
    return this.#removeWhere((name) => name.startsWith(`${checkouts}.`));
  }

  removeUnused(): Promise<void> {
    return this.#removeWhere((name) => statSync(join(this.#folder, name)).mtimeMs < Date.now() - UNUSED_MS);
  }

  async #removeWhere(isDone: (name: string) => boolean): Promise<void> {
    const folders = readdirSync(this.#folder)
      .filter((name) => !this.#uses.get(join(this.#folder, name))?.busy && isDone(name))
      .map((name) => join(this.#folder, name));
    for (const folder of folders) this.#uses.set(folder, { busy: true, heldUntil: 0 });
    for (const folder of folders) await remove(folder).finally(() => this.#uses.delete(folder));
  }
}
