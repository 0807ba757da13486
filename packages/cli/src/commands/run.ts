import type { RunSettings } from "@lanebook/engine";
import {
  findPipeline,
  openStore,
  type PreparedRun,
  prepareRun,
  type Refusal,
  type RunRequest,
  type Store,
} from "@lanebook/kernel";
import type { Prompter } from "../asking/prompter.ts";
import { type Ending, isRefusal } from "../command.ts";
import { advanceApprovals } from "../running/approvals.ts";
import { findAudience } from "../running/audience.ts";
import { hostRun } from "../running/host.ts";

interface RunOptions {
  input?: Record<string, string>;
  var?: Record<string, string>;
  only?: string[];
  from?: string;
  to?: string;
  stale?: boolean;
  approve?: string[];
  budget?: number;
  concurrency?: number;
  cache: boolean;
  dryRun?: boolean;
  stubs?: string;
  replay?: string;
  json?: boolean;
}

export async function run(file: string, options: RunOptions): Promise<Ending> {
  const found = findPipeline(file, process.cwd());
  if (isRefusal(found)) return found;
  const store = openStore();
  const settings = await settingsFrom(options);
  if (isRefusal(settings)) return settings;

  const audience = await findAudience(options.json);
  const prepared = await prepare(store, { path: found.path, settings, takeChanges: options.dryRun }, audience.prompter);
  if (isRefusal(prepared)) return prepared;
  if (!options.dryRun) return hostRun(prepared, { store, audience, json: options.json });
  return (await import("../running/dry-run.ts")).showPlan(prepared, found.path, options.json);
}

async function settingsFrom(options: RunOptions): Promise<RunSettings | Refusal> {
  const { only, from, to, stale, budget, concurrency } = options;
  const read = options.stubs === undefined ? undefined : (await import("../running/stubs.ts")).readStubs(options.stubs);
  if (isRefusal(read)) return read;
  const selection = { only: only?.flatMap((ids) => ids.split(/\s*,\s*/)), from, to, stale };
  return {
    inputs: options.input ?? {},
    variables: options.var ?? {},
    selection: Object.fromEntries(Object.entries(selection).filter(([, chosen]) => chosen !== undefined)),
    approvals: advanceApprovals(options.approve),
    budget,
    concurrency,
    noCache: !options.cache || undefined,
    stubs: read?.stubs,
    replay: options.replay,
    origin: "cli",
  };
}

/** Asks the person for what is missing, but only when their answers are all that stands in the way. */
async function prepare(store: Store, request: RunRequest, prompter?: Prompter): Promise<PreparedRun | Refusal> {
  const prepared = await prepareRun(store, request);
  if (!isRefusal(prepared) || !prompter) return prepared;
  const errors = prepared.problems.filter(({ severity }) => severity === "error");
  if (!errors.every(({ code }) => code === "missing-input" || code === "dirty-tree")) return prepared;

  const { askForInputs, askToTakeChanges } = await import("../running/terminal.ts");
  const { path, settings } = request;
  if (errors.some(({ code }) => code === "missing-input")) {
    const inputs = await askForInputs(prompter, path, settings.inputs);
    if (!inputs || Object.keys(inputs).length === Object.keys(settings.inputs).length) return prepared;
    return prepare(store, { ...request, settings: { ...settings, inputs } }, prompter);
  }
  const agrees = !request.takeChanges && errors[0] && (await askToTakeChanges(prompter, errors[0]));
  return agrees ? prepareRun(store, { ...request, takeChanges: true }) : prepared;
}
