import { execFileSync } from "node:child_process";
import { readSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { AttemptContext } from "../runners/runner.ts";
import { BOOT, CELL_ARGUMENTS } from "./bash.ts";
import { isLeftOut } from "./environment.ts";
import type { Family } from "./family.ts";
import { Fifo } from "./fifo.ts";
import { type Job, preludeOf } from "./prelude.ts";
import type { Shell } from "./shell.ts";
import { ExportWatch } from "./watch.ts";

function readRest(fd: number): Buffer {
  const rest = Buffer.allocUnsafe(256 * 1024);
  let length = 0;
  try {
    for (let read = 1; read > 0; length += read) read = readSync(fd, rest, length, rest.length - length, null);
  } catch {
    // A terminal reports its true end as an error.
  }
  return rest.subarray(0, length);
}

/** Runs a job on a pseudo-terminal, and hands that to the person. All that it shows counts as standard output. */
export async function startTerminal(family: Family, job: Job, context: AttemptContext): Promise<Shell> {
  const pty = await import("node-pty");
  const { name: turn, prefix } = family.addSeat();
  execFileSync("/bin/sh", ["-c", 'command -p mkfifo -m 600 "$0.prelude" "$0.reports"', prefix]);

  const { exported } = job.environment;
  if (!exported.get("TERM") || exported.get("TERM") === "dumb") exported.set("TERM", "xterm-256color");
  // These describe the terminal that Lanebook runs in, not this one.
  for (const name of ["COLUMNS", "LINES"]) exported.delete(name);
  const environment = new Map([...exported].filter(([name]) => !isLeftOut(name)));
  const prelude = preludeOf(job, { prefix, environment, terminal: true });
  const terminal = pty.spawn("/bin/sh", ["-c", 'exec bash "$@" 3<"$0"', `${prefix}.prelude`, ...CELL_ARGUMENTS], {
    cwd: job.cwd,
    env: { ...Object.fromEntries(environment), [family.mark]: turn, __lanebook_boot: BOOT },
    encoding: null,
  });
  family.addCell(turn, job.task, terminal.pid);
  family.addLeader(terminal.pid, turn);
  // If the shell dies before it has read this, its exit says so.
  writeFile(`${prefix}.prelude`, prelude).catch(() => {});

  const reports = new Fifo(`${prefix}.reports`);
  const watch = new ExportWatch(job, reports, context.write);
  terminal.onData((chunk) => watch.write("stdout", Buffer.from(chunk)));
  // Node takes a short read from a terminal that has hung up for its end, though more is waiting.
  const stream = terminal as unknown as { fd: number; on(event: "end", listener: () => void): void };
  stream.on("end", () => watch.write("stdout", readRest(stream.fd)));
  let open = true;
  const exited = new Promise<number>((resolve) => {
    terminal.onExit(({ exitCode, signal }) => {
      open = false;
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

  return {
    exited,
    exports: () => watch.exports(),
    async stop() {
      await family.endTurn(turn, open ? terminal.pid : undefined);
      await exited;
    },
    detach: () => family.disown(),
    release: () => reports.close(),
  };
}
