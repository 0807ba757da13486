import { prepareResume, type ResumeRequest } from "@lanebook/kernel";
import { type Ending, isRefusal } from "../command.ts";
import { advanceApprovals, refuseInsideCell } from "../running/approvals.ts";
import { findAudience } from "../running/audience.ts";
import { hostRun } from "../running/host.ts";
import { openRun } from "../running/lookup.ts";
import { describeReruns } from "../running/reruns.ts";

interface ResumeOptions {
  input?: Record<string, string>;
  var?: Record<string, string>;
  approve?: string[];
  budget?: number;
  concurrency?: number;
  branch?: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function resume(given: string, options: ResumeOptions): Promise<Ending> {
  const { input, approve, budget, concurrency, branch, dryRun, json } = options;
  const opened = (approve && refuseInsideCell("resume --approve")) ?? openRun(given);
  if (isRefusal(opened)) return opened;
  const { store, run } = opened;
  const audience = await findAudience(json);
  const request: ResumeRequest = {
    run: run.id,
    inputs: input,
    variables: options.var,
    budget,
    concurrency,
    branch,
    approvals: advanceApprovals(approve),
  };
  let prepared = await prepareResume(store, request);
  const errors = isRefusal(prepared) ? prepared.problems.filter(({ severity }) => severity === "error") : [];
  if (audience.prompter && errors.length > 0 && errors.every(({ code }) => code === "missing-input")) {
    const { askForInputs } = await import("../running/terminal.ts");
    const inputs = await askForInputs(audience.prompter, run.path, input ?? {}, run.settings.inputs);
    if (inputs) prepared = await prepareResume(store, { ...request, inputs });
  }
  if (isRefusal(prepared)) return prepared;
  if (dryRun) return (await import("../running/dry-run.ts")).showPlan(prepared, run.path, json);
  return hostRun(prepared, { store, audience, json, preface: describeReruns(prepared, run) });
}
