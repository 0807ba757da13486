import { spawn } from "node:child_process";
import { closeSync } from "node:fs";
import type { Socket } from "node:net";
import type { AttemptContext } from "../runners/runner.ts";
import type { Pipes } from "./launcher.ts";
import { within } from "./outcomes.ts";
import type { LauncherPool } from "./pool.ts";
import { type Job, preludeOf } from "./prelude.ts";
import { ExportWatch } from "./watch.ts";

/** A job that has been started. */
export interface Shell {
  /** Its exit status, once its output so far has been written. None if that was lost with its launcher. */
  exited: Promise<number | undefined>;
  exports(): Record<string, string | null> | undefined;
  /** Ends it and all that it started. */
  stop(): Promise<void>;
  /** Lets it and its children outlive us. */
  detach(): void;
  /** After it has exited, frees what it ran in. */
  release(): void;
}

/** How long a cell waits for children that still hold its output, in case they are about to finish. */
const STRAGGLER_MS = 50;
/** The same for code like `exec > >(tee log)`, where such a child is carrying the cell's own output. */
const RELAY_MS = 2000;

/** Once we have exited, a process that writes to our pipes would die of SIGPIPE. This one empties them from then on. */
function keepReading({ stdout, stderr }: Pipes): void {
  const ends = [stdout.share(), stderr.share()];
  const script = "read -r line <&3; exec 4<&0 5<&1 >/dev/null; command -p cat <&4 & command -p cat <&5";
  const keeper = spawn("/bin/sh", ["-c", script], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: [...ends, "ignore", "pipe"],
  });
  keeper.on("error", () => {}).unref();
  const lifeline = (keeper.stdio[3] as Socket).unref();
  void Promise.all([stdout.ended, stderr.ended]).then(() => lifeline.destroy());
  for (const end of ends) closeSync(end);
}

export async function startShell(pool: LauncherPool, job: Job, write: AttemptContext["write"]): Promise<Shell> {
  const launcher = pool.take(job.environment.exported);
  const { family, turn } = launcher;
  launcher.keepAlive(true);
  let pipes: Pipes;
  let exit: Shell["exited"];
  try {
    pipes = await launcher.ready;
    exit = launcher.start(preludeOf(job, launcher));
  } catch (error) {
    launcher.retire();
    throw error;
  }
  family.addCell(turn, job.task, launcher.pid);
  const watch = new ExportWatch(job, pipes.reports, write);
  pipes.stdout.onData = (chunk) => watch.write("stdout", chunk);
  pipes.stderr.onData = (chunk) => watch.write("stderr", chunk);

  const exited = exit.then(async (status) => {
    const held = [pipes.stdout, pipes.stderr].filter((pipe) => !pipe.finish());
    watch.finish();
    if (held.length > 0) {
      launcher.usable = false;
      await within(job.task.code.includes(">(") ? RELAY_MS : STRAGGLER_MS, Promise.all(held.map((pipe) => pipe.ended)));
    }
    return status;
  });
  return {
    exited,
    exports: () => watch.exports(),
    async stop() {
      launcher.usable = false;
      await family.endTurn(turn, launcher.pid);
      await exited;
      // The launcher ends before the cell has cleaned up, and a process can be seen gone before its output is read.
      for (const pipe of [pipes.reports, pipes.stdout, pipes.stderr]) pipe.drain();
    },
    detach() {
      keepReading(pipes);
      launcher.keepAlive(false);
      family.disown();
    },
    release: () => pool.giveBack(launcher),
  };
}
