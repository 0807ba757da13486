import { basename } from "node:path";
import { parsePipeline } from "@lanebook/document";
import { addressOf, answerProblem, estimateRun, formatCost, pastOf, retrialOf } from "@lanebook/engine";
import type { Answer, EventBody, Key, ParkedAnswer, RunHeader, RunSettings, RunState } from "@lanebook/engine";
import { MARKDOWN_EXTENSION } from "../project/find.ts";
import { readDocument } from "../project/read.ts";
import { refusal } from "../project/refusal.ts";
import { findProject } from "../project/root.ts";
import { createSecrets } from "../secrets/secrets.ts";
import { StoreError } from "../store/errors.ts";
import type { Store } from "../store/store.ts";
import { maskDeep } from "./masking.ts";
import { type Checked, checkSitting } from "./prepare.ts";
import { readRun } from "./read.ts";
import type { LiveRun, PreparedRun, Refusal, ResumeRequest, RunHost, RunMessage, RunRequest } from "./requests.ts";
import { Sitting } from "./sitting.ts";
import { PipelineFiles } from "./world.ts";

export async function prepareRun(
  store: Store,
  { path, settings, takeChanges }: RunRequest,
): Promise<PreparedRun | Refusal> {
  const project = findProject(path);
  const files = new PipelineFiles(project);
  const header = { id: store.newRunId(), project, path, name: basename(path).replace(MARKDOWN_EXTENSION, "") };
  const checked = await checkSitting(store, { header, files, settings, takeChanges });
  if ("problems" in checked) return checked;
  header.name = checked.setup.file.pipeline.frontmatter.name ?? header.name;
  return prepared(store, {
    ...checked,
    opening: [{ type: "run-started", header, sources: files.sources, settings: checked.setup.settings }],
  });
}

function headerOf({ id, project, path, name }: RunState): RunHeader {
  return { id, project, path, name };
}

function stillRunning(run: string): Refusal {
  return refusal(
    "running",
    `run ${run} is still going in another process`,
    `Wait for it, or stop it with \`lanebook cancel ${run}\`.`,
  );
}

/** A resume reads the document as it is now, and repeats what failed, what was cut short and what was edited. */
export async function prepareResume(store: Store, request: ResumeRequest): Promise<PreparedRun | Refusal> {
  const before = readRun(store, request.run);
  if (store.hasLiveOwner(before.id)) return stillRunning(before.id);
  const files = new PipelineFiles(before.project);
  const file = files.at(before.path);
  if ("problems" in file) return file;

  const { inputs, variables, budget: ownBudget } = file.pipeline.frontmatter;
  const declared = (values: Record<string, string>, names: Map<string, unknown>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).filter(([name]) => names.has(name)));
  const changed = (["inputs", "variables"] as const).some((kind) =>
    Object.entries(request[kind] ?? {}).some(([name, value]) => before.settings[kind][name] !== value),
  );
  const approvals = { ...(changed ? {} : unusedApprovals(before)), ...request.approvals };
  const settings: RunSettings = {
    ...before.settings,
    inputs: { ...declared(before.settings.inputs, inputs), ...request.inputs },
    variables: { ...declared(before.settings.variables, variables), ...request.variables },
    budget: request.budget ?? before.settings.budget,
    concurrency: request.concurrency ?? before.settings.concurrency,
    approvals: Object.keys(approvals).length > 0 ? approvals : undefined,
  };
  const budget = settings.budget ?? ownBudget;
  if (before.status === "over-budget" && budget !== undefined && before.costUsd >= budget) {
    const message = `run ${before.id} has spent ${formatCost(before.costUsd)} of its budget of ${formatCost(budget)}`;
    return refusal(
      "over-budget",
      message,
      `Raise it with \`lanebook resume ${before.id} --budget USD\`. What is spent counts towards it.`,
    );
  }

  const retrial = retrialOf(before, (instance) => files.cellAt(file, instance), request.retry);
  const { discarded } = retrial;
  const checked = await checkSitting(store, {
    header: headerOf(before),
    files,
    settings,
    before,
    past: pastOf(before, retrial),
    branch: request.branch,
  });
  if ("problems" in checked) return checked;
  const opening: EventBody[] = [{ type: "run-resumed", sources: files.sources, settings: checked.setup.settings }];
  if (discarded.size > 0) opening.push({ type: "results-discarded", reasons: Object.fromEntries(discarded) });
  return prepared(store, { ...checked, opening });
}

/** An approval given in advance was for the document and the values as they were, and for one answer to each question. */
function unusedApprovals(run: RunState): Record<string, Answer> {
  const given = Object.entries(run.settings.approvals ?? {});
  const unedited = ([path, source]: [string, string]): boolean => {
    const now = readDocument(path);
    return "source" in now && now.source === source;
  };
  if (given.length === 0 || !Object.entries(run.sources).every(unedited)) return {};
  const used = new Set(
    [...run.instances.values()].flatMap((instance) =>
      instance.result?.answer && instance.item === undefined && instance.iteration === undefined
        ? [instance.key, addressOf(instance)]
        : [],
    ),
  );
  return Object.fromEntries(given.filter(([address]) => !used.has(address)));
}

/**
 * Gets an answer or a cancel to a run from any process. Its live owner takes it if it has one. Otherwise the caller
 * gets the run to carry on, with the document as it was and with all that has ended left as it is.
 */
export async function deliver(
  store: Store,
  run: string,
  given: RunMessage,
): Promise<{ delivered: true } | PreparedRun | Refusal> {
  const before = readRun(store, run);
  const message = withoutSecrets(given, before);
  const opening: EventBody[] = [];
  const answers = new Map<Key, ParkedAnswer>();
  if (message.type === "answer") {
    const asked = before.questions.get(message.question);
    if (!asked)
      return refusal(
        "not-waiting",
        `run ${run} is not waiting for that answer`,
        `See what it waits for with \`lanebook show ${run}\`.`,
      );
    const problem = answerProblem(asked.question, message.answer);
    if (problem) return refusal("bad-answer", `${asked.key} ${problem.message}`, problem.fix);
    answers.set(asked.key, { answer: message.answer, basis: asked.basis });
  } else if (!["running", "waiting", "interrupted"].includes(before.status)) {
    return refusal("not-running", `run ${run} has already ended: ${before.status}`, "There is nothing to cancel.");
  }
  if (store.post(run, message)) return { delivered: true };
  if (store.events(run, before.seq).length > 0) return deliver(store, run, message);

  for (const { id, key, basis, expiresAt = Infinity } of before.questions.values()) {
    if (expiresAt < Date.now()) answers.set(key, { answer: "expired", basis });
    else if (message.type === "answer" && id === message.question)
      opening.push({ type: "question-answered", key, id, answer: message.answer });
  }
  const files = new PipelineFiles(before.project, { ...before.sources });
  const { settings } = before;
  const cancelled = message.type === "cancel";
  const checked = await checkSitting(store, {
    header: headerOf(before),
    files,
    settings,
    before,
    past: pastOf(before, undefined, answers),
    cancelled,
  });
  if ("problems" in checked) return checked;
  opening.push({ type: "run-resumed", sources: files.sources, settings });
  const now = readDocument(before.path);
  if (!cancelled && "source" in now && now.source !== before.sources[before.path]) {
    opening.push({
      type: "notice",
      message: "the document has changed since this run began, and the run carries on with it as it was",
    });
  }
  return prepared(store, { ...checked, opening });
}

/** A message is stored before any sitting has seen it. */
function withoutSecrets(message: RunMessage, { project, sources }: RunState): RunMessage {
  if (message.type !== "answer" || (message.answer.note ?? message.answer.replies) === undefined) return message;
  const declared = Object.values(sources).flatMap((source) => parsePipeline(source).frontmatter.secrets);
  const secrets = createSecrets(
    project,
    declared.map(({ name }) => name),
  );
  return { ...message, answer: maskDeep(message.answer, secrets) };
}

function prepared(store: Store, checked: Checked): PreparedRun {
  const { warnings, plan, before } = checked;
  const { settings, file } = checked.setup;
  const { frontmatter } = file.pipeline;
  return {
    warnings,
    sources: checked.files.sources,
    plan,
    estimate: () =>
      estimateRun(plan(), store.samples(checked.header.path), {
        ...settings,
        concurrency: settings.concurrency ?? frontmatter.concurrency,
        declaredMs: frontmatter.estimateMs,
      }),
    start: (host) =>
      before && !store.claim(before.id, before.seq) ? stillRunning(before.id) : live(store, checked, host),
  };
}

function live(store: Store, checked: Checked, host: RunHost): LiveRun {
  const sitting = new Sitting(store, checked, host);
  let current: Omit<LiveRun, "done"> = sitting;
  // A message that came just as the run parked was promised a live owner, so this process carries on for it.
  const done = sitting.done.then(async ({ state, unread }) => {
    let latest = state;
    for (const message of state.status === "waiting" ? unread : []) {
      const next = await deliver(store, state.id, message);
      const started = "start" in next ? next.start(host) : undefined;
      if (started && "done" in started) latest = await (current = started).done;
    }
    return latest;
  });
  done.catch((error: unknown) => error instanceof StoreError && (error.run = sitting.state.id));
  return {
    get state() {
      return current.state;
    },
    done,
    answer: (question, answer) => current.answer(question, answer),
    cancel: () => current.cancel(),
    leave: () => current.leave(),
    lingers: () => current.lingers(),
    release: () => current.release(),
  };
}
