import { spawn } from "node:child_process";
import { closeSync } from "node:fs";
import type { Socket } from "node:net";
import { endTrees, type ProcessTree } from "../processes/trees.ts";
import type { AttemptContext, Secrets } from "../runners/runner.ts";
import type { Launcher, Pipes } from "./launcher.ts";
import { type Job, preludeOf } from "./prelude.ts";
import { ExportWatch } from "./watch.ts";

/** What has run cells, and may have processes left. */
export interface Host {
  tree: ProcessTree;
  close(): void;
}

/** A job that has been started. */
export interface Shell {
  /** Its exit status, once its output so far has been written. None if that was lost with its launcher. */
  exited: Promise<number | undefined>;
  exports(): Record<string, string | null> | undefined;
  /** Ends it and all that it started. */
  stop(): Promise<void>;
  /** Lets it and its children outlive us. */
  detach(): void;
}

/** How long a cell waits for children that still hold its output, such as the `tee` of `exec > >(tee log)`. */
const STRAGGLER_MS = 100;

/** Settles with the promise or after the time, whichever is first. */
export async function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms)));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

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

export async function startShell(
  launcher: Launcher,
  job: Job,
  secrets: Secrets,
  write: AttemptContext["write"],
): Promise<Shell> {
  launcher.keepAlive(true);
  const pipes = await launcher.ready;
  const { turn, tree } = launcher;
  const leadersBefore = tree.leaders.length;
  const exit = launcher.start(preludeOf(job, launcher));
  const watch = new ExportWatch(job, pipes.reports, secrets, write);
  pipes.stdout.onData = (chunk) => watch.write("stdout", chunk);
  pipes.stderr.onData = (chunk) => watch.write("stderr", chunk);

  const exited = exit.then(async (status) => {
    const held = [pipes.stdout, pipes.stderr].filter((pipe) => !pipe.finish());
    watch.finish();
    if (held.length > 0) {
      launcher.retire();
      await within(STRAGGLER_MS, Promise.all(held.map((pipe) => pipe.ended)));
    }
    return status;
  });
  return {
    exited,
    exports: () => watch.exports(),
    async stop() {
      launcher.retire();
      await endTrees([{ ...tree, leaders: tree.leaders.slice(leadersBefore), turn: String(turn) }]);
      await exited;
    },
    detach() {
      keepReading(pipes);
      launcher.keepAlive(false);
      launcher.disown();
    },
  };
}
