import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Answer, Outcome, Question, Task } from "@lanebook/engine";
import { Git } from "../../git/command.ts";
import { GitFailure } from "../../git/failures.ts";
import { logPath } from "../../logs/files.ts";
import { type AttemptLog, openLog } from "../../logs/log.ts";
import { createLocalRunner } from "../../runners/local.ts";
import type { AttemptContext } from "../../runners/runner.ts";
import { folderWithin, unmetNeed } from "../../runs/needs.ts";
import { maskDeep } from "../../runs/masking.ts";
import { digest } from "../../runs/world.ts";
import { createSecrets, type RunSecrets } from "../../secrets/secrets.ts";
import type { Outbox } from "../channel.ts";
import { isSameState, packState, readState } from "../files.ts";
import type { Assignment, FromWorker, Report } from "../messages.ts";
import { moveFiles, stringsIn } from "../parcel.ts";
import type { Checkouts } from "./checkouts.ts";

/** With these, a cell could take or send any job in the namespace. It gets them only if it declares them. */
const TEMPORAL_SECRETS = ["TEMPORAL_API_KEY", "TEMPORAL_TLS_CLIENT_KEY_DATA"];

export interface Execution {
  assignment: Assignment;
  name: string;
  /** Lanebook's home on this machine, for its settings. */
  home: string;
  /** Where the worker was started. Its `.env` has the secrets. */
  cwd: string;
  /** Holds what came with the task, and its log. */
  scratch: string;
  checkouts: Checkouts;
  outbox: Outbox<FromWorker>;
  stop: AbortController;
  ask(question: Question): Promise<Answer>;
}

export const incomingPack = (scratch: string): string => join(scratch, "incoming.pack");
export const incomingFile = (scratch: string, name: string): string =>
  join(scratch, `file${name.replaceAll("/", "-")}`);

/** Runs an assignment with the local runners. All that it sends is masked, but for the true values in its report. */
export async function execute(execution: Execution): Promise<Report> {
  const { assignment, name, scratch, checkouts, outbox, stop } = execution;
  const { stamp } = assignment.task;
  const secrets = createSecrets(execution.cwd, [...assignment.secrets.declared, ...TEMPORAL_SECRETS]);
  for (const secret of assignment.hidden) secrets.hide(secret);
  const log = openLog(
    scratch,
    stamp,
    secrets,
    (stream, { length }, at) => outbox.sendFile({ type: "log", stream }, logPath(scratch, stamp), at, at + length),
    () => stop.abort(),
  );

  let outcome: Outcome;
  let changed: Report["changed"];
  try {
    outcome = await checkouts.use(assignment, incomingPack(scratch), stop.signal, async (folder) => {
      const made = await runIn(folder, execution, secrets, log);
      // Whatever became of the cell, what it did to the files has happened.
      const git = new Git({ cwd: folder });
      const [from, to] = [assignment.files, await readState(git)];
      if (isSameState(from, to)) return made;
      const pack = await packState(git, to, [from.head, from.staged, from.working], scratch);
      if (pack) outbox.sendFile({ type: "pack" }, pack);
      changed = { from, to };
      return made;
    });
  } catch (error) {
    if (error !== stop.signal.reason && !(error instanceof GitFailure) && !(error as NodeJS.ErrnoException).syscall)
      throw error;
    const code = error instanceof GitFailure ? error.code : "worker-failed";
    const reason = { code, message: `on the worker ${name}, ${(error as Error).message}` };
    outcome = error === stop.signal.reason ? { status: "stopped" } : { status: "failed", reason };
  } finally {
    log.close();
  }
  if (log.failure) outcome = { status: "failed", final: true, reason: log.failure };

  const { exports, maskedOutput, ...told } = outcome;
  const hidden = secrets.foundIn(stringsIn([exports, maskedOutput]));
  return { outcome: { ...maskDeep(told, secrets), status: told.status, exports, maskedOutput }, hidden, changed };
}

async function runIn(folder: string, execution: Execution, secrets: RunSecrets, log: AttemptLog): Promise<Outcome> {
  const { assignment, name, home, scratch, outbox, stop } = execution;
  const { run, outputs, canAsk } = assignment;
  const { setup, ...task } = {
    ...moveFiles(assignment.task, outputs, (file) => incomingFile(scratch, file)),
    runsOn: undefined,
    worktree: undefined,
  };
  const runner = createLocalRunner({ run, project: folder, home, secrets });
  let open = true;
  const context: Omit<AttemptContext, "cwd"> = {
    signal: stop.signal,
    // A detached process outlives the log.
    write: (stream, chunk) => open && log.write(stream, chunk),
    emit: (progress) => outbox.send({ type: "progress", progress: maskDeep(progress, secrets) }),
    ask: canAsk ? (question) => execution.ask(maskDeep(question, secrets)) : undefined,
    exitedLater() {},
  };
  const start = async (step: Task, write: AttemptContext["write"]): Promise<Outcome> => {
    const cwd = folderWithin(folder, step.cwd);
    const unmet = unmetNeed(cwd, secrets, assignment.secrets.required, ` on the worker ${name}`);
    return unmet ?? runner.run(step, { ...context, cwd, write });
  };
  const markOf = ({ key }: Task): string => join(folder, ".git", `lanebook-setup-${digest(`${run} ${key}`)}`);

  try {
    // What a setup makes is mostly what git ignores, so each checkout needs its own.
    if (setup && !existsSync(markOf(setup))) {
      const { status, reason } = await start(setup, (_, chunk) => context.write("stderr", chunk));
      const message = `its item's setup, repeated on the worker ${name}, ${reason?.message}`;
      if (status !== "succeeded") return { status, reason: reason && { ...reason, message } };
      writeFileSync(markOf(setup), "");
    }
    const outcome = await start(task, context.write);
    if (outcome.status === "succeeded" && task.cell.endsWith(".setup")) writeFileSync(markOf(task), "");
    for (const [exported, value] of Object.entries(outcome.exports ?? {}))
      if (value !== null) secrets.noticeExport(exported, value);
    const { output, unmasked } = log.output();
    return task.kind === "shell" && output.masked ? { ...outcome, maskedOutput: { trueText: unmasked } } : outcome;
  } finally {
    const leftovers = (await runner.close?.()) ?? [];
    if (leftovers.length > 0)
      context.emit({ type: "warning", message: "what it left running on its worker was ended; detach would keep it" });
    open = false;
  }
}
