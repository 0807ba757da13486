import { fstatSync } from "node:fs";
import { resolve } from "node:path";
import { reportRun, type RunState, type RunStatus } from "@lanebook/engine";
import type { LiveRun, PreparedRun, Refusal, Store } from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { inertLine } from "../output/inert.ts";
import { printError, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";
import { Narrator } from "../watching/narrator.ts";
import type { RunView } from "../watching/view.ts";
import type { Audience } from "./audience.ts";
import { onStopSignal } from "./signals.ts";
import { nextSteps, standInMark, verdict } from "./summary.ts";

const EXITS: Partial<Record<RunStatus, number>> = {
  succeeded: EXIT.succeeded,
  waiting: EXIT.parked,
  cancelled: EXIT.cancelled,
};

export interface Hosting {
  store: Store;
  audience: Audience;
  json?: boolean;
  /** Said before anything starts. */
  preface?: string[];
}

export function printReport(store: Store, run: RunState): void {
  printJson(reportRun(run, (file) => resolve(store.home, file)));
}

/** Runs it in this process to its end, shows it, and gives the exit status. */
export async function hostRun(
  prepared: PreparedRun,
  { store, audience, json, preface = [] }: Hosting,
): Promise<Ending> {
  if (prepared.warnings.length > 0) {
    const { describeProblems } = await import("../output/problems.ts");
    printError(`${describeProblems(prepared.warnings, styleFor(process.stderr))}\n`);
  }
  const view = audience.openView(store.home);
  const narrator = new Narrator(view);
  const run = await watch(prepared, audience, view, narrator, preface).finally(() => narrator.close());
  if (isRefusal(run)) return run;

  view.say(["", verdict(run, view.style), ...nextSteps(run, view.style)].join("\n"));
  view.close();
  if (json) printReport(store, run);
  // Whoever sends stdout to a file, as cron jobs do, still has to learn that it did not work.
  else if (run.status !== "succeeded" && stdoutGoesElsewhere()) printError(verdict(run, styleFor(process.stderr)));
  return EXITS[run.status] ?? EXIT.failed;
}

/** A pipe from a terminal, as to `tee` or a pager, most likely leads back to it. */
function stdoutGoesElsewhere(): boolean {
  const [out, error] = [fstatSync(1), fstatSync(2)];
  return !(out.ino === error.ino && out.dev === error.dev) && !(out.isFIFO() && process.stderr.isTTY);
}

async function watch(
  prepared: PreparedRun,
  { prompter }: Audience,
  view: RunView,
  narrator: Narrator,
  preface: string[],
): Promise<RunState | Refusal> {
  const attendant = prompter && new (await import("./terminal.ts")).Attendant(prompter, () => live as LiveRun);
  const signals = onStopSignal((count) => {
    const hint = count === 1 ? "Cancelling. Interrupt again to stop the clean-up too." : "Stopping everything.";
    view.say(view.style.yellow(hint));
    (live as LiveRun).cancel();
  });
  const live = prepared.start({
    canAsk: attendant !== undefined,
    onEvent(event, run) {
      if (event.type === "run-started" || event.type === "run-resumed") {
        const about = [`${event.type === "run-started" ? "run" : "resuming"} ${run.id}`, standInMark(run)];
        const heading = `${view.style.bold(inertLine(run.name))}  ${view.style.dim(about.filter(Boolean).join(" · "))}`;
        view.say([heading, ...preface].join("\n"));
      }
      if (event.type === "attempt-started") signals.rearm();
      attendant?.event(event, run);
      if (!attendant || event.type !== "question-asked") narrator.event(event, run);
    },
    onOutput(key, _stamp, stream, chunk) {
      if (!attendant?.takesOutput(key, chunk)) narrator.output(key, stream, chunk);
    },
    onTerminal: attendant && ((key, terminal) => attendant.attach(key, terminal)),
  });
  try {
    if (isRefusal(live)) return live;
    const run = await live.done;
    await attendant?.idle();
    return run;
  } finally {
    signals.close();
    // A reader that has stopped reading must not keep alive a process that was told to end.
    if (signals.count > 0) setTimeout(() => process.exit(), 2000).unref();
  }
}
