import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { guardTree } from "../processes/guardian.ts";
import { endTrees, newMark, type ProcessTree } from "../processes/trees.ts";
import type { AttemptContext, Secrets } from "../runners/runner.ts";
import { BOOT, CELL_ARGUMENTS } from "./bash.ts";
import { isLeftOut } from "./environment.ts";
import { Fifo } from "./fifo.ts";
import { type Job, preludeOf } from "./prelude.ts";
import type { Host, Shell } from "./shell.ts";
import { ExportWatch } from "./watch.ts";

/** Runs a job on a pseudo-terminal, and hands that to the person. All that it shows counts as standard output. */
export async function startTerminal(
  job: Job,
  secrets: Secrets,
  context: AttemptContext,
): Promise<Shell & { host: Host }> {
  const pty = await import("node-pty");
  const folder = mkdtempSync(join(tmpdir(), "lanebook-"));
  const prefix = join(folder, "cell");
  const mark = newMark();
  const releaseFolder = guardTree({ folder });
  let release = guardTree({ mark });
  execFileSync("/bin/sh", ["-c", 'command -p mkfifo -m 600 "$0.prelude" "$0.reports"', prefix]);
  const reports = new Fifo(`${prefix}.reports`);

  const { exported } = job.environment;
  if (!exported.get("TERM") || exported.get("TERM") === "dumb") exported.set("TERM", "xterm-256color");
  const environment = new Map([...exported].filter(([name]) => !isLeftOut(name)));
  const prelude = preludeOf(job, { prefix, environment, terminal: true });
  const terminal = pty.spawn("/bin/sh", ["-c", 'exec bash "$@" 3<"$0"', `${prefix}.prelude`, ...CELL_ARGUMENTS], {
    cwd: job.cwd,
    env: { ...Object.fromEntries(environment), [mark]: "0", __lanebook_boot: BOOT },
    encoding: null,
  });
  // If the shell dies before it has read this, its exit says so.
  writeFile(`${prefix}.prelude`, prelude).catch(() => {});

  const tree: ProcessTree = { pid: terminal.pid, leaders: [terminal.pid], mark };
  const releaseMark = release;
  release = guardTree(tree);
  releaseMark();

  const watch = new ExportWatch(job, reports, secrets, context.write);
  terminal.onData((chunk) => watch.write("stdout", Buffer.from(chunk)));
  let open = true;
  const exited = new Promise<number>((resolve) => {
    terminal.onExit(({ exitCode, signal }) => {
      open = false;
      delete tree.pid;
      watch.finish();
      resolve(signal ? 128 + signal : exitCode);
    });
  });
  context.attach?.({
    write: (input) => open && terminal.write(input),
    resize(columns, rows) {
      try {
        terminal.resize(columns, rows);
      } catch {
        // The terminal has just closed, or has no size yet.
      }
    },
  });

  function close(): void {
    reports.close();
    rmSync(folder, { recursive: true, force: true });
    release();
    releaseFolder();
  }

  return {
    host: { tree, close },
    exited,
    exports: () => watch.exports(),
    async stop() {
      await endTrees([tree]);
      await exited;
    },
    detach: () => release(),
  };
}
