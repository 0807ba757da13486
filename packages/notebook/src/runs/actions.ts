import { type CellId, resolveValues } from "@lanebook/document";
import { type Answer, formatCount, type Selection } from "@lanebook/engine";
import type { Complaint, Launch } from "@lanebook/kernel/server";
import { toast } from "sonner";
import { api, succeeded, unwrap } from "../api/index.ts";
import { currentDocument } from "../document/context.ts";
import type { OpenDocument } from "../document/store.ts";
import { flush } from "../files/sessions.ts";
import { askToNotify } from "./attention.ts";
import { changesFrom } from "./given.ts";
import { runsOf } from "./pipeline-runs.ts";
import { type Resumption, type RunOptions, showPrompt } from "./prompts.ts";
import { type TrackedRun, trackedRun } from "./tracked.ts";
import { sentence } from "./wording.ts";

/** Refusals that are over once they have been read. The others name something to put right, and get a dialog. */
const PASSING = [
  "already-running",
  "changed-on-disk",
  "closing",
  "running",
  "not-running",
  "not-waiting",
  "bad-answer",
];

/** Sends a request that starts or steers a run, and tells the person of a failure that `handle` does not take. */
async function launch(
  request: Promise<Launch>,
  handle?: (errors: Complaint[]) => boolean,
): Promise<Extract<Launch, { run: string }> | undefined> {
  const outcome = await request.catch((error: Error) => void toast.error(error.message));
  if (!outcome || "run" in outcome) return outcome;
  const problems = outcome.problems.filter(({ severity }) => severity === "error");
  const [first] = problems;
  if (handle?.(problems)) return undefined;
  if (first && PASSING.includes(first.code)) toast.error(sentence(first.message));
  else showPrompt({ kind: "problems", problems });
  return undefined;
}

/** Saves the document and runs it as it is shown. Resolves with the run's id, unless the person must be asked first. */
export async function startRun(doc: OpenDocument, options: RunOptions): Promise<string | undefined> {
  const { byId } = doc.getState().pipeline;
  if ([...byId.values()].some(({ kind }) => kind === "approval" || kind === "ai" || kind === "pipeline")) askToNotify();
  if (!(await flush(doc))) return undefined;

  const shown = runsOf(doc).shown();
  const { frontmatter, diagnostics } = doc.getState().pipeline;
  const ask = (): void => showPrompt({ kind: "start", doc, options });
  const isSound = diagnostics.every(({ severity }) => severity !== "error");
  if (isSound && resolveValues(frontmatter, shown.inputs, shown.variables).diagnostics.length > 0) return void ask();

  const started = await launch(unwrap(api.runs.$post({ json: { ...shown, ...options } })), (problems) => {
    const all = (code: string): boolean => problems.every((problem) => problem.code === code);
    const offer = (label: string, change: Partial<RunOptions>, shownProblems = problems): void => {
      const run = (): void => void startRun(doc, { ...options, ...change });
      showPrompt({ kind: "problems", problems: shownProblems, wayOn: { label, run } });
    };
    const { only, from } = options.selection;
    if (all("costly")) ask();
    else if (all("dirty-tree")) offer("Run anyway", { takeChanges: true });
    else if (all("missing-result")) {
      const reworded = problems.map((problem) => ({ ...problem, fix: "Run the cells before it too." }));
      offer(from ? "Run from the top" : "Run up to here", { selection: { to: only?.at(-1) } }, reworded);
    } else return false;
    return true;
  });
  const untold = started?.warnings.filter(({ code }) => !diagnostics.some((inline) => inline.code === code)) ?? [];
  for (const { message } of untold.slice(0, 3)) toast.warning(sentence(message));
  return started?.run;
}

export function runSelection(doc: OpenDocument, selection: Selection): void {
  clearQueue(doc);
  void startRun(doc, { selection });
}

export function clearQueue(doc: OpenDocument): void {
  const { store } = runsOf(doc);
  if (store.getState().queued.size > 0) store.setState({ queued: new Map<CellId, string>() });
}

/** Resumes the document's run, once the person has chosen between its values and any others in the fields. */
export function resumeShown(doc: OpenDocument, run: TrackedRun): void {
  const { inputs, variables } = runsOf(doc).shown();
  const typed = { inputs, variables };
  const changes = changesFrom(run.present.state.settings, typed, doc.getState().pipeline.frontmatter);
  if (changes.length > 0) showPrompt({ kind: "values", run, typed, changes });
  else void resumeRun(run);
}

/** A resume reads the file as it is now. Where the person is looking at the run's own text, any change is shown first. */
export async function resumeRun({ present: run }: TrackedRun, request: Resumption = {}): Promise<void> {
  const doc = currentDocument()?.getState().path === run.file ? currentDocument() : undefined;
  if (!(await flush(doc))) return;
  const source = doc?.getState().source ?? request.source ?? run.state.sources[run.state.path];
  const resumed = await launch(
    unwrap(api.runs[":run"].resume.$post({ param: { run: run.state.id }, json: { ...request, source } })),
    (problems) => {
      const code = problems[0]?.code;
      if (code === "over-budget") showPrompt({ kind: "budget", run, request });
      else if (code === "changed-on-disk" && !doc) void showChanges(run, request);
      else return offerBranch(problems, run, request);
      return true;
    },
  );
  const repeats = resumed?.repeats ?? [];
  if (repeats.length === 0) return;
  const more = repeats.length > 6 ? `, and ${repeats.length - 6} more` : "";
  toast(`Resuming with ${formatCount(repeats.length, "cell")}`, { description: repeats.slice(0, 6).join(", ") + more });
}

/** True if the project's branch is all that stands in the way, and the person has been asked. */
function offerBranch(problems: Complaint[], run: TrackedRun | undefined, request: Resumption = {}): boolean {
  const [only, ...more] = problems;
  if (!run || only?.branch === undefined || more.length > 0) return false;
  const { branch } = only;
  showPrompt({
    kind: "problems",
    problems: [{ ...only, fix: "Switch back, or let the run's git cells work on this branch." }],
    wayOn: { label: "Resume on this branch", run: () => void resumeRun(run, { ...request, branch }) },
  });
  return true;
}

async function showChanges(run: TrackedRun, request: Resumption): Promise<void> {
  await unwrap(api.files.read.$get({ query: { path: run.file } })).then(
    ({ onDisk }) => showPrompt({ kind: "changed", run, request: { ...request, source: onDisk?.text } }),
    (error: Error) => toast.error(error.message),
  );
}

/** The first lets `on=always` cells run, and a second stops those too. */
export async function stopRun({ state }: TrackedRun): Promise<void> {
  await launch(unwrap(api.runs[":run"].cancel.$post({ param: { run: state.id } })));
}

/** Ends the processes that a single-cell run left alive. */
export async function stopBackground(run: string): Promise<void> {
  await succeeded(api.runs[":run"].release.$post({ param: { run } })).catch((error: Error) =>
    toast.error(error.message),
  );
}

export type Reply = Omit<Answer, "by" | "at" | "inAdvance">;

/** True if the run took it. */
export async function answerQuestion(run: string, question: string, reply: Reply): Promise<boolean> {
  const json = { question, ...reply, note: reply.note?.trim() || undefined };
  const sent = unwrap(api.runs[":run"].answer.$post({ param: { run }, json }));
  return (await launch(sent, (problems) => offerBranch(problems, trackedRun(run)))) !== undefined;
}
