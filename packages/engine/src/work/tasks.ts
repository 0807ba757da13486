import type { Cell, Options, Script } from "@lanebook/document";
import { lostFinalNewline, type Stamp } from "../run/result.ts";
import type { AiTask, ShellTask, Task } from "../run/task.ts";
import { ancestry, type Instance, resultOf } from "../scheduler/instance.ts";
import type { Schedule } from "../scheduler/schedule.ts";
import { locate } from "../scheduler/scopes.ts";
import { fill, fillOptions, read } from "../values/references.ts";
import { Gap, isGap, textOf } from "../values/value.ts";
import { withCache } from "./fingerprint.ts";
import { laneOf, setupOf } from "./lanes.ts";
import { composePrompt } from "./prompts.ts";

type Place = Pick<Task, "stamp" | "key" | "cell" | "worktree" | "cwd" | "env" | "secrets" | "runsOn">;

/** What a runner needs for one attempt, with every reference read. */
export function buildTask(schedule: Schedule, instance: Instance, stamp: Stamp): Task | Gap {
  const task = ownTask(schedule, instance, stamp);
  if (isGap(task) || task.runsOn === undefined) return task;
  const preparer = setupOf(instance);
  const setup = preparer && ownTask(schedule, preparer, stamp);
  return isGap(setup) ? setup : { ...task, lane: laneOf(instance), setup };
}

function ownTask(schedule: Schedule, instance: Instance, stamp: Stamp): Task | Gap {
  const { cell, options, step } = instance;
  const place = placeOf(schedule, instance, stamp);
  if (isGap(place)) return place;
  if (cell.script) return withCache(schedule, instance, shellTask(schedule, instance, cell.script, place));
  if (cell.kind === "ai") return withCache(schedule, instance, aiTask(schedule, instance, place));
  if (step === "open" || step === "merge" || step === "close") {
    const item = instance.parent;
    const worktree = [...ancestry(item?.parent)].find((outer) => outer.worktree)?.worktree;
    return {
      ...place,
      kind: "worktree",
      action: step,
      item: item?.key ?? "",
      name: item?.worktree,
      label: item?.info.title ?? "",
      documents: instance.scope.callers,
      worktree,
      cwd: undefined,
      runsOn: undefined,
    };
  }
  const message = cell.text && fill(schedule, instance.scope, cell.text);
  if (isGap(message)) return message;
  const { action, name, from, paths, remote } = options;
  if (!action) throw new Error(`${instance.key} has neither a script nor an action`);
  const runsOn = staysHome(cell) ? undefined : place.runsOn;
  return { ...place, kind: "git", action, name, from, paths, remote, message, runsOn };
}

/** It acts on branches and tags that only the project's own repository has, so no `runs-on` around it applies. */
export function staysHome({ options: { action, name }, lateOptions }: Cell): boolean {
  if (action === "push") return name !== undefined || "name" in lateOptions;
  return action === "branch" || action === "tag" || action === "merge";
}

/** `cwd`, `env.NAME` and `runs-on` reach a cell from the containers around it. The nearest wins. */
function placeOf(schedule: Schedule, instance: Instance, stamp: Stamp): Place | Gap {
  const { cell, key, options } = instance;
  const place: Place = { stamp, key, cell: cell.id, env: {}, secrets: [] };
  for (const outer of ancestry(instance)) {
    const revealed =
      cell.script && outer.cell.references.length > 0 ? fillOptions(schedule, outer, true) : outer.options;
    if (isGap(revealed)) return revealed;
    place.worktree ??= outer.worktree;
    place.cwd ??= revealed.cwd;
    place.runsOn ??= revealed["runs-on"];
    if (revealed.env) place.env = { ...revealed.env, ...place.env };
  }
  place.secrets = cell.kind === "ai" ? (options.secrets ?? []) : secretsAround(instance);
  return place;
}

function secretsAround(instance: Instance): string[] {
  const declared = [...ancestry(instance)].flatMap(({ scope }) => scope.file.pipeline.frontmatter.secrets);
  return [...new Set(declared.map(({ name }) => name))];
}

function shellTask(schedule: Schedule, instance: Instance, script: Script, place: Place): ShellTask | Gap {
  const { cell, options, scope, inherited } = instance;
  const values: [string, string][] = [];
  for (const [name, named] of scope.names) {
    const value = named.read(true);
    if (isGap(value)) return value;
    values.push([name, textOf(value)]);
  }
  const references: [string, string][] = [];
  for (const { name, reference } of [...script.variables, ...(options.ready?.variables ?? [])]) {
    const value = read(schedule, scope, reference, true);
    if (isGap(value)) return value;
    references.push([name, textOf(value)]);
  }
  const exports: [string, string | null][] = [];
  for (const [name, exporter] of inherited.exports) {
    const stored = resultOf(exporter)?.exports?.[name];
    const value = typeof stored === "object" && stored !== null ? exporter.memory?.exports?.[name] : stored;
    if (value !== undefined) exports.push([name, value]);
    else if (stored !== undefined)
      return new Gap("refused", `${name} from ${exporter.key} is a secret that is no longer in memory`);
  }
  const stdin = stdinOf(schedule, instance);
  if (isGap(stdin)) return stdin;
  return {
    ...place,
    kind: "shell",
    interpreter: script.interpreter,
    code: script.code,
    values: Object.fromEntries(values),
    exports: Object.fromEntries(exports),
    references: Object.fromEntries(references),
    stdin,
    interactive: options.interactive,
    background: options.background,
    ready: options.ready?.code,
    detach: options.detach,
    holdsGitLock: cell.kind === "git" || undefined,
  };
}

/** A whole output arrives as it was written, as through a pipe. A long one goes by its file, so it has no size limit. */
function stdinOf(schedule: Schedule, { options: { stdin }, scope }: Instance): ShellTask["stdin"] | Gap {
  if (!stdin) return undefined;
  const whole = stdin.to === "cell" && stdin.path.length === 0 ? stdin : undefined;
  const isOutput = whole?.field === "output" || whole?.field === "file";
  const source = whole && isOutput ? locate(scope, whole.id).target : undefined;
  const output = source && resultOf(source)?.output;
  if (whole && output?.file && !output.masked) {
    const file = read(schedule, scope, { ...whole, field: "file" });
    return isGap(file) ? file : { file: textOf(file) };
  }
  const value = read(schedule, scope, whole && isOutput ? { ...whole, field: "output" } : stdin, true);
  if (isGap(value)) return value;
  if (whole?.field === "lines" && Array.isArray(value))
    return { text: value.map((line) => `${textOf(line)}\n`).join("") };
  return { text: textOf(value) + (output && lostFinalNewline(output) ? "\n" : "") };
}

const AI_OPTIONS = [
  "model",
  "agent",
  "effort",
  "max-turns",
  "max-tokens",
  "temperature",
  "tools",
  "allow",
  "permissions",
  "outputs",
  "schema",
] as const;

function aiTask(schedule: Schedule, instance: Instance, place: Place): AiTask | Gap {
  const { options, budgets, spentUsd } = instance;
  const asked = composePrompt(schedule, instance);
  if (isGap(asked)) return asked;
  // A budget that is already spent can only be around an `always` handler, which it does not stop.
  const left = budgets.map(({ limit, spent }) => limit - spent).filter((usd) => usd > 0);
  if (options.budget !== undefined) left.push(options.budget - spentUsd);
  return {
    ...place,
    ...(Object.fromEntries(AI_OPTIONS.map((name) => [name, options[name]])) as Pick<
      Options,
      (typeof AI_OPTIONS)[number]
    >),
    kind: "ai",
    ...asked,
    declaredSecrets: secretsAround(instance),
    budgetUsd: left.length > 0 ? Math.min(...left) : undefined,
    critic: options.critiques !== undefined || undefined,
  };
}
