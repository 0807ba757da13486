import { createHash } from "node:crypto";
import { join, relative } from "node:path";
import type { Frontmatter } from "@lanebook/document";
import { Cron } from "croner";
import { checkFiles, errorAt, hasErrors } from "../checks/pipelines.ts";
import { listPipelines } from "../project/list.ts";
import { refusal } from "../project/refusal.ts";
import { findProject } from "../project/root.ts";
import type { Problem, Refusal } from "../runs/requests.ts";
import { PipelineFiles } from "../runs/world.ts";
import type { Store } from "../store/store.ts";
import { enablementsOf, type Firing, saveEnablement } from "./records.ts";

export interface Declared extends Readonly<Frontmatter["triggers"]> {
  /** Of the pipeline's text and its sub-pipelines'. */
  fingerprint: string;
  inputs: string[];
}

export interface TriggerStanding extends Partial<Declared> {
  /** From the project's folder. */
  file: string;
  /** `changed`: it was enabled, and the pipeline is no longer what was agreed to. */
  state: "off" | "on" | "changed";
  /** Why it cannot be enabled. */
  problem?: string;
  nextAt?: number;
  hook?: string;
  last?: Firing;
}

export function fingerprintOf(sources: Record<string, string>): string {
  const files = Object.entries(sources).toSorted(([a], [b]) => (a < b ? -1 : 1));
  return createHash("sha256").update(JSON.stringify(files)).digest("hex");
}

function nextTime(schedule: string): number | string {
  try {
    return new Cron(schedule).nextRun()?.getTime() ?? "it names no time to come";
  } catch (error) {
    return (error as Error).message.replace(/^CronPattern: /, "");
  }
}

/** A pipeline's triggers, if it is fit to run with nobody there. */
export async function readTriggers(path: string): Promise<Declared | Refusal> {
  const files = new PipelineFiles(findProject(path));
  const file = files.at(path);
  if ("problems" in file) return file;
  const { triggers, inputs, variables } = file.pipeline.frontmatter;
  const { problems, reached } = await checkFiles(files, file, Object.fromEntries(variables));
  if (hasErrors(problems)) return { problems };
  if (!triggers.schedule && !triggers.webhook) {
    return refusal(
      "no-triggers",
      `${relative(files.project, path)} has no triggers`,
      "Add `triggers: {schedule: CRON}` or `triggers: {webhook: true}` to its frontmatter.",
    );
  }
  // A payload is only data, so it must not be able to choose what runs.
  const unfit: Problem[] = reached.flatMap(({ file: called }) =>
    [...called.pipeline.byId.values()]
      .filter(({ lateOptions }) => lateOptions.src)
      .map(({ id, syntax }) =>
        errorAt(
          called,
          syntax.opening,
          "open-trigger",
          `${id} chooses its sub-pipeline as it runs, so nobody can agree to it in advance`,
          "Give src= a fixed path.",
        ),
      ),
  );
  const next = triggers.schedule === undefined ? 0 : nextTime(triggers.schedule);
  if (typeof next === "string")
    unfit.push(
      ...refusal(
        "bad-schedule",
        `the schedule "${triggers.schedule}" cannot be used: ${next}`,
        "Write five cron fields, such as `0 7 * * 1-5`.",
      ).problems,
    );
  for (const [name, input] of triggers.schedule ? inputs : []) {
    if (input.default === undefined)
      unfit.push(
        errorAt(file, input.span, "missing-input", `a schedule cannot give the input ${name}`, "Give it a default."),
      );
  }
  return unfit.length > 0
    ? { problems: unfit }
    : { ...triggers, fingerprint: fingerprintOf(files.sources), inputs: [...inputs.keys()] };
}

/** `seen` is the fingerprint of what the person was shown, if they were shown it earlier. */
export async function enableTriggers(store: Store, path: string, seen?: string): Promise<Declared | Refusal> {
  const declared = await readTriggers(path);
  if ("problems" in declared) return declared;
  if (seen !== undefined && seen !== declared.fingerprint)
    return refusal("changed-on-disk", "the pipeline has just changed", "Look it over, then enable it again.");
  saveEnablement(store, findProject(path), path, declared.fingerprint);
  return declared;
}

/** Every pipeline of the project that has triggers, or had when they were enabled. */
export async function listTriggers(store: Store, project: string): Promise<TriggerStanding[]> {
  const enabled = new Map(enablementsOf(store, project).map((enablement) => [enablement.path, enablement]));
  const mentioning = (await listPipelines(project)).filter(({ source }) => /^\s*triggers\s*:/m.test(source));
  const standings: TriggerStanding[] = [];
  for (const path of new Set([...mentioning.map((file) => join(project, file.path)), ...enabled.keys()])) {
    const declared = await readTriggers(path);
    const { fingerprint, hook, last } = enabled.get(path) ?? {};
    const known = { file: relative(project, path), hook, last };
    if ("problems" in declared) {
      const error = declared.problems.find(({ severity }) => severity === "error");
      if (hook || error?.code !== "no-triggers")
        standings.push({ ...known, state: hook ? "changed" : "off", problem: error?.message });
      continue;
    }
    const state = !hook ? "off" : fingerprint === declared.fingerprint ? "on" : "changed";
    standings.push({
      ...known,
      ...declared,
      state,
      nextAt: state === "on" && declared.schedule ? Number(nextTime(declared.schedule)) : undefined,
    });
  }
  return standings;
}
