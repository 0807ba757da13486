import { existsSync } from "node:fs";
import type { Outcome, ShellTask } from "@lanebook/engine";
import type { AttemptContext, Runner, RunPlace } from "../runners/runner.ts";
import { awaitReady } from "./background.ts";
import { cellEnvironment, variablesOf } from "./environment.ts";
import { Family } from "./family.ts";
import { failed, outcomeOf, unlessAborted } from "./outcomes.ts";
import { LauncherPool } from "./pool.ts";
import type { Job } from "./prelude.ts";
import { type Shell, startShell } from "./shell.ts";

function nulIn(task: ShellTask): string | undefined {
  if (task.code.includes("\0") || task.ready?.includes("\0")) return "the code";
  if (Object.values(task.references).some((value) => value.includes("\0"))) return "a value that it refers to";
  return Object.entries({ ...task.values, ...task.env }).find(([, value]) => value.includes("\0"))?.[0];
}

function warningsOf({ task, environment }: Job, context: AttemptContext): string[] {
  const lost = task.interpreter === "bash" ? [] : [...environment.oversized.keys()];
  const warnings = lost.map((name) => `${name} is too large for the environment; pass it with stdin`);
  if (task.interactive && !context.attach) warnings.push("there is no terminal here, so it runs with no input");
  return warnings;
}

export function createShellRunner(place: RunPlace): Runner<ShellTask> {
  // Reading `process.env` is slow, and a run should see one environment throughout.
  const base = { ...process.env };
  const pools = new Set<LauncherPool>();
  let shared: LauncherPool | undefined;
  let closing = false;

  function createPool(): LauncherPool {
    const pool = new LauncherPool(new Family(), variablesOf(place.secrets.environment(base, [])));
    pools.add(pool);
    return pool;
  }

  async function start(job: Job, context: AttemptContext): Promise<Shell> {
    if (shared && !existsSync(shared.family.folder)) shared = undefined;
    const pool = job.task.detach ? createPool() : (shared ??= createPool());
    if (!job.task.interactive || !context.attach) return startShell(pool, job, context.write);
    const { startTerminal } = await import("./terminal.ts");
    return startTerminal(pool.family, job, context);
  }

  async function run(task: ShellTask, context: AttemptContext): Promise<Outcome> {
    if (context.signal.aborted) return { status: "stopped" };
    const nul = nulIn(task);
    if (nul) {
      return failed("nul-byte", `${nul} holds a NUL byte, which a shell cannot; pass it as .file or with stdin`, true);
    }
    const job: Job = {
      task,
      cwd: context.cwd,
      environment: cellEnvironment(task, place, base),
      secrets: place.secrets,
    };
    for (const message of warningsOf(job, context)) context.emit({ type: "warning", message });

    let shell: Shell;
    try {
      shell = await start(job, context);
    } catch (error) {
      const { code, syscall, message } = error as NodeJS.ErrnoException;
      if (code === "ENOENT" && syscall === "spawn bash") return failed("not-started", "bash is not on PATH", true);
      return failed("not-started", `its shell could not be started: ${message}`);
    }

    const outcome = await (task.background
      ? awaitReady(task, shell, context, run)
      : unlessAborted(context.signal, shell.exited.then(outcomeOf)));
    if (outcome.status === "stopped" || outcome.reason?.code === "killed") await shell.stop();
    else if (task.detach) shell.detach();
    const exports = shell.exports();
    if (task.background && outcome.status === "succeeded") void followBackground(shell, context);
    else shell.release();
    return { ...outcome, exports };
  }

  async function followBackground(shell: Shell, context: AttemptContext): Promise<void> {
    const status = await shell.exited;
    shell.release();
    if (!closing) context.exitedLater(status ?? 137);
  }

  return {
    run,
    lingers: () => [...pools].some(({ family }) => family.leftovers().length > 0),
    async close() {
      closing = true;
      const families = [...pools].map(({ family }) => family);
      pools.clear();
      shared = undefined;
      const leftovers = await Promise.all(families.map((family) => family.close()));
      return leftovers.flat().map(({ key, command }) => ({ key, command: place.secrets.mask(command) }));
    },
  };
}
