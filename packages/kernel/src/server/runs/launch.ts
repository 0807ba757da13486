import { relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { positionAt } from "@lanebook/document";
import { isWork, type Estimate, formatCost, type PlannedCell, type RunSettings, type RunState } from "@lanebook/engine";
import { HTTPException } from "hono/http-exception";
import { readDocument } from "../../project/read.ts";
import { refusal } from "../../project/refusal.ts";
import { readRun } from "../../runs/read.ts";
import type { PreparedRun, Problem, Refusal, ResumeRequest } from "../../runs/requests.ts";
import { prepareResume, prepareRun } from "../../runs/start.ts";
import type { Kernel } from "../kernel.ts";
import { confine } from "../paths.ts";
import type { ProjectRun } from "./feed.ts";

/** A run that is expected to cost this much starts only once the person has seen its estimate. */
const COSTLY_USD = 1;

/** A problem as the notebook shows it: with a line in place of the whole source. */
export interface Complaint extends Omit<Problem, "at"> {
  at?: { file: string; line: number; offset: number };
}

/** A run has started, or the `problems` say why not. `repeats` names what a resume runs. */
export type Launch = { run: string; warnings: Complaint[]; repeats?: string[] } | { problems: Complaint[] };

export interface ShownRun extends Pick<RunSettings, "inputs" | "variables" | "selection" | "budget" | "noCache"> {
  file: string;
  /** The text on the person's screen. */
  source: string;
  takeChanges?: boolean;
  estimateSeen?: boolean;
}

export function findRun({ store, feed }: Kernel, run: string): ProjectRun {
  const summary = feed.ours(store.summary(run));
  if (!summary) throw new HTTPException(404, { message: `This project has no run ${run}` });
  return summary;
}

export function complaintsOf({ project }: Kernel, problems: Problem[]): Complaint[] {
  return problems.map(({ at, ...problem }) => ({
    ...problem,
    at: at && {
      file: relative(project, at.path),
      line: positionAt(at.source, at.span.start).line,
      offset: at.span.start,
    },
  }));
}

export async function launchRun(kernel: Kernel, shown: ShownRun): Promise<Launch> {
  const { file, source, takeChanges, estimateSeen, ...asked } = shown;
  const path = confine(kernel.project, file);
  const before = unlessShown(path, source);
  const prepared =
    before ?? (await prepareRun(kernel.store, { path, settings: { ...asked, origin: "notebook" }, takeChanges }));
  if ("problems" in prepared) return { problems: complaintsOf(kernel, prepared.problems) };
  const costly = estimateSeen ? undefined : unlessCheap(kernel, path, prepared);
  if (costly) return launched(kernel, prepared, costly);
  await releaseRerun(kernel, path, prepared);

  // A second click, or a second tab, must not deploy twice. Nothing is awaited between this and the start.
  const twin = kernel.runs.going().find((run) => run.path === path && asksTheSame(run, asked));
  const refused = twin
    ? refusal("already-running", `run ${twin.id} is already doing this`, "Wait for it, or stop it.")
    : unlessShown(path, source);
  return launched(kernel, prepared, refused ?? kernel.runs.start(prepared, asked.selection.only !== undefined));
}

/** Nothing for a run that could not start, whose problems are told when it is asked for. */
export async function estimateShown({ project, store }: Kernel, shown: ShownRun): Promise<Estimate | undefined> {
  const { file, inputs, variables, selection } = shown;
  const path = confine(project, file);
  const settings: RunSettings = { inputs, variables, selection, origin: "notebook" };
  const prepared = await prepareRun(store, { path, settings, takeChanges: true });
  if ("problems" in prepared) return undefined;
  return prepared.estimate();
}

function unlessCheap({ store }: Kernel, path: string, prepared: PreparedRun): Refusal | undefined {
  // Planning a long pipeline takes time, and one that has never cost anything has no need of it.
  if (![...store.samples(path).values()].flat().some(({ costUsd }) => costUsd)) return undefined;
  const { costUsd } = prepared.estimate();
  if ((costUsd ?? 0) < COSTLY_USD) return undefined;
  return refusal("costly", `it is expected to cost ${formatCost(costUsd)}`, "Confirm it.");
}

/** `source` is the text on the person's screen, if the pipeline is on it. */
export async function launchResume(kernel: Kernel, request: ResumeRequest, source?: string): Promise<Launch> {
  const { path, selection } = findRun(kernel, request.run);
  const prepared = unlessShown(path, source) ?? (await prepareResume(kernel.store, request));
  if ("problems" in prepared) return { problems: complaintsOf(kernel, prepared.problems) };
  await releaseRerun(kernel, path, prepared);
  const repeats = resumedWork(kernel, request.run, prepared);
  const started = unlessShown(path, source) ?? kernel.runs.start(prepared, selection.only !== undefined);
  const launch = launched(kernel, prepared, started);
  return "run" in launch ? { ...launch, repeats } : launch;
}

/** What will run, and what ran before and may again, as a cell in a loop does. */
function resumedWork({ store }: Kernel, run: string, prepared: PreparedRun): string[] {
  const { instances } = readRun(store, run);
  const runs = ({ key, action }: PlannedCell): boolean =>
    action === "run" || (action === "maybe" && Boolean(instances.get(key)?.attempts.length));
  return prepared.plan().cells.flatMap((cell) => (isWork(cell) && runs(cell) ? cell.key : []));
}

function launched(kernel: Kernel, { warnings }: PreparedRun, started: { run: string } | Refusal): Launch {
  if ("problems" in started) return { problems: complaintsOf(kernel, started.problems) };
  return { run: started.run, warnings: complaintsOf(kernel, warnings) };
}

/** The driver reads the file for itself, so this is asked both before and after it has. */
function unlessShown(path: string, shown: string | undefined): Refusal | undefined {
  const saved = readDocument(path);
  if ("problems" in saved) return saved;
  if (shown === undefined || saved.source === shown) return undefined;
  return refusal("changed-on-disk", "the file on disk is not what this page shows", "Look it over, then run it again.");
}

function asksTheSame({ settings, status }: RunState, asked: Pick<RunSettings, "inputs" | "selection">): boolean {
  const sameInputs = Object.entries(asked.inputs).every(([name, value]) => settings.inputs[name] === value);
  return status === "running" && sameInputs && isDeepStrictEqual(settings.selection, asked.selection);
}

/** A server that an earlier run of the same cell left alive would still hold its port. */
function releaseRerun({ runs }: Kernel, path: string, prepared: PreparedRun): Promise<void> {
  const runsAgain = (key: string): boolean =>
    prepared.plan().cells.some((cell) => cell.key === key && (cell.action === "run" || cell.action === "maybe"));
  return runs.release(
    (run) =>
      run.path === path &&
      [...run.instances.values()].some(
        ({ key, kind, attempts }) => kind === "shell" && attempts.length > 0 && runsAgain(key),
      ),
  );
}
