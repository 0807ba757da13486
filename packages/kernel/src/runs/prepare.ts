import { type Diagnostic, resolveValues } from "@lanebook/document";
import { formatSome, heldApprovals, planRun } from "@lanebook/engine";
import type {
  EventBody,
  Key,
  Past,
  PipelineFile,
  Plan,
  Result,
  RunHeader,
  RunSettings,
  RunState,
  Setup,
  Task,
} from "@lanebook/engine";
import {
  checkFiles,
  checkLateFile,
  errorAt,
  hasErrors,
  missingPrograms,
  problemIn,
  type Reached,
} from "../checks/pipelines.ts";
import { checkSwitch, findSwitch } from "../checks/branch.ts";
import { firstRemoteCell, placeCells, secretNeeds } from "../checks/remote.ts";
import { checkSettings } from "../checks/settings.ts";
import { checkWorkingTree } from "../checks/working-tree.ts";
import { refusal } from "../project/refusal.ts";
import { credentialsIn } from "../secrets/credentials.ts";
import { createSecrets, type RunSecrets } from "../secrets/secrets.ts";
import type { Store } from "../store/store.ts";
import { memoriesOf } from "./memories.ts";
import { readRun } from "./read.ts";
import { BranchWatch } from "./branch-watch.ts";
import type { Problem, Refusal } from "./requests.ts";
import { type PipelineFiles, worldOf } from "./world.ts";

/** What is asked of one sitting of a run. `before` is the run so far, if it is not the first. */
export interface Request {
  header: RunHeader;
  files: PipelineFiles;
  settings: RunSettings;
  before?: RunState;
  past?: Past;
  takeChanges?: boolean;
  branch?: string;
  /** It ends at once, but for its `on=always` cells, so nothing that the others need is checked. */
  cancelled?: boolean;
}

/** A sitting that may start. */
export interface Checked {
  header: RunHeader;
  files: PipelineFiles;
  setup: Omit<Setup, "canAsk">;
  secrets: RunSecrets;
  requiredSecrets(task: Task): string[];
  warnings: Problem[];
  plan(): Plan;
  before?: RunState;
  branches: BranchWatch;
  /** Stored before the scheduler's first. */
  opening: EventBody[];
  cancelled?: boolean;
}

/** Everything that can be found wrong before anything runs, in one go. */
export async function checkSitting(store: Store, request: Request): Promise<Omit<Checked, "opening"> | Refusal> {
  const { header, files, before, past, cancelled } = request;
  const file = files.at(header.path);
  if ("problems" in file) return file;
  const { frontmatter } = file.pipeline;
  const { values, diagnostics } = resolveValues(frontmatter, request.settings.inputs, request.settings.variables);
  const inputs = Object.fromEntries([...frontmatter.inputs.keys()].map((name) => [name, values[name] ?? ""]));
  const settings = { ...request.settings, inputs };

  const { problems, reached } = await checkFiles(files, file, values);
  const placed = placeCells(reached);
  problems.push(
    ...diagnostics.map((diagnostic) => problemIn(file, inTermsOf(settings.origin, diagnostic))),
    ...checkSettings(file, reached, settings),
  );
  const secrets = createSecrets(
    header.project,
    reached.flatMap(({ file: { pipeline } }) => pipeline.frontmatter.secrets.map(({ name }) => name)),
  );
  const { isNeededHere, requiredSecrets } = secretNeeds(placed);
  const lacking = secrets.missing().filter(isNeededHere);
  if (!cancelled) problems.push(...missingPrograms(reached, header.project), ...missingSecrets(reached, lacking));
  problems.push(...secretsGiven(request.settings, secrets));
  const replayed = settings.replay === undefined ? undefined : answersOf(store, header, settings);
  if (replayed && "problems" in replayed) problems.push(...replayed.problems);
  if (hasErrors(problems) || (replayed && "problems" in replayed)) return { problems };

  const sound = new Set(reached.map((known) => known.file));
  if (!cancelled) {
    files.checkCalled = (called) => {
      const found = sound.has(called) ? [] : checkLateFile(files, called);
      if (!hasErrors(found)) sound.add(called);
      return found;
    };
  }
  const world = worldOf(store.home, files);
  const sitting = `${header.id}/${(before?.sittings.length ?? 0) + 1}`;
  const setup: Omit<Setup, "canAsk"> = {
    sitting,
    file,
    values,
    settings,
    past,
    replayed,
    memories: memoriesOf(store, header.path),
  };
  const { only, from, to, stale } = settings.selection;
  if (only || from !== undefined || to !== undefined || stale) {
    setup.elsewhere = resultsElsewhere(store, header.path, settings, before);
    setup.heldApprovals = heldApprovals({ ...setup, canAsk: true }, world);
  }
  let planned: Plan | undefined;
  const plan = (): Plan => (planned ??= planRun({ ...setup, canAsk: true }, world));

  if ((only || from !== undefined) && !cancelled) problems.push(...planProblems(file, plan()));
  if (!before && !request.takeChanges)
    problems.push(...(await checkWorkingTree(header.project, reached, settings, plan)));
  const switched = before && findSwitch(before, request.branch);
  if (switched && "problems" in switched) return switched;
  if (switched && !cancelled)
    problems.push(...checkSwitch(header.id, switched, plan(), (cell) => files.cellAt(file, cell)));
  if (before) problems.push(...keptDespiteInputs(before.settings.inputs, inputs, plan));
  const remote = cancelled ? undefined : firstRemoteCell(placed, settings, plan);
  if (remote) {
    const { checkRemote } = await import("../remote/check.ts");
    const kind = before ? "resume" : only || from !== undefined || stale ? "partial" : "whole";
    problems.push(...(await checkRemote(remote, { project: header.project, reached, kind })));
  }
  const branches = new BranchWatch(files, before?.branch, request.branch);
  return hasErrors(problems)
    ? { problems }
    : { header, files, setup, secrets, requiredSecrets, warnings: problems, plan, before, branches, cancelled };
}

function inTermsOf(origin: RunSettings["origin"], diagnostic: Diagnostic): Diagnostic {
  if (origin !== "cli" || diagnostic.code !== "missing-input") return diagnostic;
  return { ...diagnostic, fix: diagnostic.fix.replace("`", "`--input ") };
}

/** Inputs are in every script's environment, where a program may read one that its cell does not name. */
function keptDespiteInputs(before: RunSettings["inputs"], now: RunSettings["inputs"], plan: () => Plan): Problem[] {
  const changed = Object.keys(now).filter((name) => Object.hasOwn(before, name) && before[name] !== now[name]);
  const kept =
    changed.length > 0 ? plan().cells.filter(({ kind, action }) => kind === "shell" && action === "keep") : [];
  if (kept.length === 0) return [];
  const listed = formatSome(kept.map(({ key }) => key));
  const message = `scripts that do not name ${changed.join(" or ")} keep their results: ${listed}`;
  const fix = "If a program in one of them reads it from the environment, start a new run.";
  return [{ severity: "warning", code: "kept-result", message, fix }];
}

function missingSecrets(reached: Reached[], names: string[]): Problem[] {
  const missing = new Set(names);
  return reached.flatMap(({ file }) =>
    file.pipeline.frontmatter.secrets
      .filter(({ name }) => missing.delete(name))
      .map(({ name, span }) =>
        errorAt(
          file,
          span,
          "missing-secret",
          `the secret ${name} has no value`,
          `Set ${name} in the environment, or in the project's .env file.`,
        ),
      ),
  );
}

/** A run's inputs are stored so that it can be resumed, and a secret never is. */
function secretsGiven({ inputs, variables }: RunSettings, secrets: RunSecrets): Problem[] {
  return [...Object.entries(inputs), ...Object.entries(variables)].flatMap(([name, value]): Problem[] => {
    if (secrets.mask(value) !== value) {
      const message = `the value of ${name} holds one of the pipeline's secrets, and would be stored`;
      return refusal("secret-as-input", message, "Have the cell read the secret itself.").problems;
    }
    // A name such as `page_token` only looks like one, so this cannot be a refusal.
    if (credentialsIn(name, value).length === 0) return [];
    const message = `the value of ${name} looks like a credential, and is stored and shown with the run`;
    const fix = "If it is one, declare it under `secrets` and give it in the environment or in .env.";
    return [{ severity: "warning", code: "credential-as-input", message, fix }];
  });
}

function planProblems(file: PipelineFile, { problems, warnings, cells }: Plan): Problem[] {
  const places = new Map(
    cells.map(({ key, id, within }) => [key, file.pipeline.byId.get(within?.[0] ?? id)?.syntax.opening]),
  );
  return [
    ...problems.map(({ key, message, fix }) =>
      errorAt(file, places.get(key) ?? { start: 0, end: 0 }, "missing-result", message, fix),
    ),
    ...warnings.map((message) => ({
      severity: "warning" as const,
      code: "borrowed-result",
      message,
      fix: "Run the cells before it too, with --to or --stale.",
    })),
  ];
}

/** The AI answers of the run to replay. `settings.replay` becomes its full id, as `last` will soon mean another. */
function answersOf(store: Store, { project }: RunHeader, settings: RunSettings): Map<Key, Result> | Refusal {
  const found = store.findRun(settings.replay ?? "", project);
  if ("problems" in found) return found;
  settings.replay = found.id;
  const answers = [...readRun(store, found.id).instances.values()].filter(({ kind }) => kind === "ai");
  return new Map(answers.flatMap(({ key, result }) => (result ? [[key, result]] : [])));
}

/**
 * `--stale` asks whether the last thing done still fits, whatever its inputs were. `--only` and `--from` want values
 * that belong to these inputs. A resume borrows what it borrowed before.
 */
function resultsElsewhere(
  store: Store,
  path: string,
  settings: RunSettings,
  before: RunState | undefined,
): Map<Key, Result> {
  const latest = store.latestResults(path, settings.selection.stale ? undefined : settings);
  const results = new Map([...latest].flatMap(([key, { run, result }]) => (run === before?.id ? [] : [[key, result]])));
  for (const { key, borrowed, result } of before?.instances.values() ?? [])
    if (borrowed && result) results.set(key, result);
  return results;
}
