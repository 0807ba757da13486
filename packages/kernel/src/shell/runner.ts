import { constants } from "node:os";
import type { Key, Outcome, ShellTask } from "@lanebook/engine";
import { endTrees, findMembers, type Member } from "../processes/trees.ts";
import type { AttemptContext, Runner, RunPlace } from "../runners/runner.ts";
import { CELL_COMMAND } from "./bash.ts";
import { cellEnvironment, variablesOf } from "./environment.ts";
import { LauncherPool } from "./pool.ts";
import type { Job } from "./prelude.ts";
import { type Host, type Shell, startShell, within } from "./shell.ts";

/** A background cell that dies this soon, as of a typing mistake, has not started. */
const STARTED_MS = 100;
const SLOW_READY_MS = 30_000;

function failed(code: string, message: string, final?: true): Outcome {
  return { status: "failed", reason: { code, message }, final };
}

function outcomeOf(exitCode: number | undefined): Outcome {
  if (exitCode === undefined) return failed("killed", "its shell was killed from outside");
  if (exitCode === 0) return { status: "succeeded", exitCode };
  const signal = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128)?.[0];
  return { ...failed("exited", `exited with ${exitCode}${signal ? ` (${signal})` : ""}`), exitCode };
}

function nulIn(task: ShellTask): string | undefined {
  if (task.code.includes("\0") || task.ready?.includes("\0")) return "the code";
  if (Object.values(task.references).some((value) => value.includes("\0"))) return "a value that it refers to";
  return Object.entries({ ...task.values, ...task.env }).find(([, value]) => value.includes("\0"))?.[0];
}

/** Settles with the promise, or as `stopped` once the signal aborts. */
function unlessAborted<Value>(signal: AbortSignal, promise: Promise<Value>): Promise<Value | "stopped"> {
  return new Promise((resolve, reject) => {
    const stop = () => resolve("stopped");
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

export function createShellRunner(place: RunPlace): Runner<ShellTask> {
  // Reading `process.env` is slow, and a run should see one environment throughout.
  const base = { ...process.env };
  const pool = new LauncherPool(variablesOf(place.secrets.environment(base, [])));
  /** The cells that each host has run, by turn. Hosts of detached cells are left out. */
  const cellsOf = new Map<Host, Map<number, { key: Key; command: string }>>();
  const terminals = new Set<Host>();

  function jobOf(task: ShellTask, cwd: string): Job {
    const text = task.stdin && "text" in task.stdin ? task.stdin.text : "";
    return {
      task,
      cwd,
      environment: cellEnvironment(task, place, base),
      secretInput: place.secrets.mask(text) !== text,
    };
  }

  function remember(host: Host, turn: number, { key, code }: ShellTask): void {
    const command = /^\s*([^#\s].*)/m.exec(code)?.[1] ?? "";
    cellsOf.set(host, (cellsOf.get(host) ?? new Map()).set(turn, { key, command }));
  }

  async function start(job: Job, write: AttemptContext["write"]): Promise<Shell & { host: Host; done(): void }> {
    const { exported } = job.environment;
    const launcher = job.task.detach ? pool.create(exported) : pool.take(exported);
    remember(launcher, launcher.turn, job.task);
    const shell = await startShell(launcher, job, place.secrets, write).catch((error: unknown) => {
      launcher.close();
      throw error;
    });
    return { ...shell, host: launcher, done: () => pool.giveBack(launcher) };
  }

  async function startInTerminal(job: Job, context: AttemptContext) {
    const { startTerminal } = await import("./terminal.ts");
    const shell = await startTerminal(job, place.secrets, context);
    terminals.add(shell.host);
    remember(shell.host, 0, job.task);
    return { ...shell, done() {} };
  }

  /** Tries the `ready` command until it succeeds. Gives the cell's outcome if it cannot be ready any more. */
  async function awaitReady(task: ShellTask, shell: Shell, context: AttemptContext): Promise<Outcome | undefined> {
    // Exiting with 0 is no failure: the command may have left a daemon to do the work.
    const death = shell.exited.then((status) => (status === 0 ? new Promise<never>(() => {}) : outcomeOf(status)));
    if (task.ready === undefined) {
      const status = await within(STARTED_MS, shell.exited.then(outcomeOf));
      return status?.status === "failed" ? status : undefined;
    }
    let warnAt = performance.now() + SLOW_READY_MS;
    for (let pause = 20; ; pause = Math.min(pause * 1.5, 500)) {
      const early = await unlessAborted(context.signal, within(pause, death));
      if (early) return early === "stopped" ? { status: early } : early;
      const exports = { ...task.exports, ...shell.exports() };
      const check: ShellTask = {
        ...task,
        interpreter: "bash",
        code: task.ready,
        exports,
        stdin: undefined,
        detach: false,
      };
      let said = "";
      const probe = await start(jobOf(check, context.cwd), (_, chunk) => (said = (said + chunk).slice(-400)));
      const result = await unlessAborted(context.signal, Promise.race([death, probe.exited]));
      if (result === "stopped" || typeof result === "object") await probe.stop();
      probe.done();
      if (result === 0) return undefined;
      if (typeof result === "object") return result;
      if (performance.now() < warnAt) continue;
      warnAt = Infinity;
      const message = `not ready after ${SLOW_READY_MS / 1000} s: the ready command exits with ${result}`;
      context.emit({ type: "warning", message: place.secrets.mask([message, said.trim()].filter(Boolean).join(": ")) });
    }
  }

  let closing = false;

  async function run(task: ShellTask, context: AttemptContext): Promise<Outcome> {
    if (context.signal.aborted) return { status: "stopped" };
    const nul = nulIn(task);
    if (nul) {
      return failed(
        "nul-byte",
        `${nul} holds a NUL byte, which a shell cannot; pass such data as .file or stdin`,
        true,
      );
    }
    const job = jobOf(task, context.cwd);
    if (task.interpreter !== "bash") {
      for (const name of job.environment.oversized.keys()) {
        context.emit({ type: "warning", message: `${name} is too large for the environment; pass it with stdin` });
      }
    }
    if (task.interactive && !context.attach) {
      context.emit({ type: "warning", message: "there is no terminal here, so it runs without one and gets no input" });
    }

    let shell: Awaited<ReturnType<typeof start>>;
    try {
      shell = await (task.interactive && context.attach ? startInTerminal(job, context) : start(job, context.write));
    } catch (error) {
      const { code, syscall, message } = error as NodeJS.ErrnoException;
      if (code === "ENOENT" && syscall === "spawn bash") return failed("not-started", "bash is not on PATH", true);
      return failed("not-started", `its shell could not be started: ${message}`);
    }

    let outcome: Outcome;
    if (task.background) {
      const notReady = await awaitReady(task, shell, context);
      outcome = notReady ?? { status: "succeeded" };
      if (notReady?.reason && task.ready !== undefined) notReady.reason.message += " before it was ready";
    } else {
      const status = await unlessAborted(context.signal, shell.exited);
      outcome = status === "stopped" ? { status } : outcomeOf(status);
    }

    const cutShort = outcome.status === "stopped" || outcome.reason?.code === "killed";
    if (cutShort) await shell.stop();
    else if (task.detach) {
      shell.detach();
      cellsOf.delete(shell.host);
    }
    outcome.exports = shell.exports();
    if (!task.background || outcome.status !== "succeeded") shell.done();
    else {
      void shell.exited.then((status) => {
        shell.done();
        if (!closing) context.exitedLater(status ?? 137);
      });
    }
    return outcome;
  }

  /** The processes that cells have started and that still run, by host. */
  function leftovers(): [Host, Member[]][] {
    const hosts = [...cellsOf.keys()];
    const found = findMembers(hosts.map(({ tree }) => tree));
    return hosts.flatMap((host, index): [Host, Member[]][] => {
      const { pid, mark = "" } = host.tree;
      const isWaitingBash = (member: Member) =>
        member.parent === pid && !cellsOf.get(host)?.has(Number(member.variable(mark)));
      const members = found[index]?.filter((member) => member.pid !== pid && !isWaitingBash(member)) ?? [];
      return members.length > 0 ? [[host, members]] : [];
    });
  }

  /** Names each process that no other leftover started. A cell's own bash is known by what it is running. */
  function namesOf(host: Host, members: Member[]): { key: Key; command: string }[] {
    const cells = cellsOf.get(host) ?? new Map();
    const name = (member: Member): { key: Key; command: string }[] => {
      const cell = cells.get(Number(member.variable(host.tree.mark ?? ""))) ?? [...cells.values()].at(-1);
      const command = member.command();
      if (!command.includes(CELL_COMMAND))
        return [{ key: cell.key, command: place.secrets.mask(command || cell.command) }];
      const children = members.filter(({ parent }) => parent === member.pid);
      return children.length > 0 ? children.flatMap(name) : [cell];
    };
    return members.filter(({ parent }) => !members.some(({ pid }) => pid === parent)).flatMap(name);
  }

  return {
    run,
    lingers: () => leftovers().length > 0,
    async close() {
      closing = true;
      const left = leftovers();
      const names = left.flatMap(([host, members]) => namesOf(host, members));
      await endTrees(left.map(([host]) => host.tree));
      for (const host of [...pool.all, ...terminals]) host.close();
      for (const collection of [pool.all, terminals, cellsOf]) collection.clear();
      return names;
    },
  };
}
