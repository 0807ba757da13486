import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { CellReport, RunReport } from "@lanebook/engine";
import { onTestFinished } from "vitest";
import { type Finished, OnTerminal, Piped, type Place, type Started } from "./command.ts";
import { Gate } from "./gate.ts";
import { until } from "./waiting.ts";

export interface ProjectOptions {
  /** Makes it a repository on `main`, with the files committed. */
  git?: boolean;
  env?: Record<string, string>;
}

export interface Reported extends Finished {
  report: RunReport;
  /** By key, which is a cell's id unless it is in an `each`, a `loop` or a sub-pipeline. */
  cells: Record<string, CellReport>;
  statuses: Record<string, string>;
}

/** A temporary project and home. Commands get `env` and nothing of the test's own environment. */
export class Project {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "lanebook-")));
  readonly dir = join(this.root, "project");
  readonly home = join(this.root, "home");
  /** `LANEBOOK_HOME` */
  readonly store = join(this.root, "store");
  readonly env: Record<string, string>;
  readonly #started: Started[] = [];

  constructor(files: Record<string, string> = {}, { git, env }: ProjectOptions = {}) {
    mkdirSync(this.dir);
    mkdirSync(this.home);
    this.env = {
      PATH: `${dirname(process.execPath)}:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin`,
      HOME: this.home,
      LANG: "C.UTF-8",
      LANEBOOK_HOME: this.store,
      LANEBOOK_CLAUDE: join(this.root, "no-claude"),
      GIT_CONFIG_NOSYSTEM: "1",
      ...env,
    };
    writeFileSync(
      join(this.home, ".gitconfig"),
      "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
    );
    for (const [path, text] of Object.entries(files)) this.write(path, text);
    if (git) {
      this.git("init");
      this.git("add", "--all");
      this.git("commit", "--allow-empty", "--message", "Start");
    }
  }

  path(path: string): string {
    return resolve(this.dir, path);
  }

  write(path: string, content: string | Uint8Array): string {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content);
    return this.path(path);
  }

  read(path: string): string {
    return readFileSync(this.path(path), "utf8");
  }

  exists(path: string): boolean {
    return existsSync(this.path(path));
  }

  /** Resolves with the file's text, once it has some. */
  waitForFile(path: string): Promise<string> {
    return until(() => (this.exists(path) ? this.read(path) : ""), `text in ${path}`);
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { ...this.#place(), encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  /** Its files are outside the project, so they never make the tree dirty. */
  gate(name: string): Gate {
    return new Gate(join(this.root, `gate-${name}`));
  }

  start(args: string[], place?: Partial<Place>): Piped {
    return this.#track(new Piped(args, this.#place(place)));
  }

  terminal(args: string[], options: Partial<Place> & { columns?: number; rows?: number } = {}): OnTerminal {
    return this.#track(new OnTerminal(args, this.#place(options), options.columns, options.rows));
  }

  /** Runs a command to its end, piped. */
  lanebook(...args: string[]): Promise<Finished> {
    const { child, done } = this.start(args);
    child.stdin.end();
    return done;
  }

  /** Runs `run`, `resume`, `approve`, `reject` or `show` with `--json`. */
  async report(...args: string[]): Promise<Reported> {
    const finished = await this.lanebook(...args, "--json");
    const report: RunReport = finished.json;
    if (!report.cells) throw new Error(`Nothing ran:\n${finished.stdout}${finished.stderr}`);
    return Object.assign(finished, {
      report,
      cells: Object.fromEntries(report.cells.map((cell) => [cell.key, cell])),
      statuses: Object.fromEntries(report.cells.map((cell) => [cell.key, cell.status])),
    });
  }

  /** Writes `pipeline.md` and runs it. */
  run(source: string, ...flags: string[]): Promise<Reported> {
    this.write("pipeline.md", source);
    return this.report("run", "pipeline.md", ...flags);
  }

  async dispose(): Promise<void> {
    await Promise.all(this.#started.map((started) => started.kill("SIGKILL")));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  #place({ cwd = ".", env }: Partial<Place> = {}): Place {
    return { cwd: this.path(cwd), env: { ...this.env, ...env } };
  }

  #track<Command extends Started>(started: Command): Command {
    this.#started.push(started);
    return started;
  }
}

/** A project that goes when the test ends. To share one between tests, use `new Project` and `dispose`. */
export function createProject(files?: Record<string, string>, options?: ProjectOptions): Project {
  const project = new Project(files, options);
  onTestFinished(() => project.dispose());
  return project;
}
