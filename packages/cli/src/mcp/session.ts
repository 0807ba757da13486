import { setTimeout } from "node:timers/promises";
import { reportRun, type RunReport, type RunState } from "@lanebook/engine";
import { findPipeline, type LiveRun, type PreparedRun, readRun, type Refusal, type Store } from "@lanebook/kernel";
import { isInside } from "@lanebook/kernel/server";
import { join } from "node:path";
import { isRefusal, refuse } from "../command.ts";

const POLL_MS = 250;
/** A model reads the answer, and pays for all of it. */
const OUTPUT_LENGTH = 2000;
const MOST_CELLS = 200;

export interface Account extends RunReport {
  cellsLeftOut?: number;
  waitingFor?: { cell: string; question: string }[];
  next?: string;
}

/** What one client may reach: the pipelines and runs of one project. */
export class Session {
  readonly #going = new Map<string, LiveRun>();

  constructor(
    readonly store: Store,
    readonly project: string,
  ) {}

  pipeline(given: string): { path: string } | Refusal {
    const found = findPipeline(given, this.project, this.project);
    if (isRefusal(found) || isInside(this.project, found.path)) return found;
    return refuse(
      "outside-project",
      `${given} is outside the project, ${this.project}`,
      "Name one of the project's pipelines.",
    );
  }

  run(given: string): RunState | Refusal {
    const found = this.store.findRun(given, this.project);
    if (isRefusal(found)) return found;
    const run = readRun(this.store, found.id);
    return isInside(this.project, run.path)
      ? run
      : refuse("unknown-run", `this project has no run ${given}`, "List its runs.");
  }

  /** A client that gives up on the call has its run cancelled, as Ctrl-C would. */
  async carryOut(
    prepared: PreparedRun | Refusal,
    waitSeconds: number | undefined,
    signal?: AbortSignal,
  ): Promise<Account | Refusal> {
    // Preparing takes time, and a signal that has aborted already will not do so again.
    if (signal?.aborted) return refuse("cancelled", "the call was cancelled before the run started", "Call again.");
    const live = isRefusal(prepared) ? prepared : prepared.start({ canAsk: false });
    if (isRefusal(live)) return live;
    const { id } = live.state;
    this.#going.set(id, live);
    const done = live.done.finally(() => this.#going.delete(id));
    signal?.addEventListener("abort", () => live.cancel(), { once: true });
    await Promise.race([
      done,
      ...(waitSeconds === undefined ? [] : [setTimeout(waitSeconds * 1000, undefined, { ref: false })]),
    ]);
    return this.account(live.state);
  }

  /** Waits for a run of any process to end or park. */
  async watch({ id }: RunState, waitSeconds: number, signal: AbortSignal): Promise<Account> {
    const until = Date.now() + waitSeconds * 1000;
    while (this.store.summary(id)?.status === "running" && Date.now() < until && !signal.aborted)
      await setTimeout(POLL_MS);
    return this.account(readRun(this.store, id));
  }

  account(run: RunState): Account {
    const report = reportRun(run, (file) => join(this.store.home, file));
    const notable =
      report.cells.length > MOST_CELLS ? report.cells.filter(({ status }) => status !== "succeeded") : report.cells;
    const cells = notable.slice(0, MOST_CELLS).map((cell) => {
      const isLong = cell.output !== undefined && cell.output.length > OUTPUT_LENGTH;
      return isLong ? { ...cell, output: `${cell.output?.slice(0, OUTPUT_LENGTH)}… (cut: use get_log)` } : cell;
    });
    const waitingFor = [...run.questions.values()].slice(0, MOST_CELLS).map(({ key, question }) => ({
      cell: key,
      question: question.kind === "approval" ? question.text.slice(0, OUTPUT_LENGTH) : "a question from Claude",
    }));
    return {
      ...report,
      cells,
      cellsLeftOut: report.cells.length - cells.length || undefined,
      ...(waitingFor.length > 0 && {
        waitingFor,
        next: `Only a person may answer an approval. Tell the user, who can do so in the notebook or with "lanebook approve ${run.id} CELL". Do not answer it yourself.`,
      }),
    };
  }

  /** Nothing is left running for a client that has gone. */
  async close(): Promise<void> {
    for (const live of this.#going.values()) live.cancel();
    await Promise.allSettled([...this.#going.values()].map(({ done }) => done));
  }
}
