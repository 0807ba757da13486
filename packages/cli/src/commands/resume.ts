import { prepareResume } from "@lanebook/kernel";
import { type Ending, isRefusal } from "../command.ts";
import { advanceApprovals, refuseInsideCell } from "../running/approvals.ts";
import { findAudience } from "../running/audience.ts";
import { hostRun } from "../running/host.ts";
import { openRun } from "../running/lookup.ts";
import { describeReruns } from "../running/reruns.ts";

interface ResumeOptions {
  approve?: string[];
  budget?: number;
  concurrency?: number;
  dryRun?: boolean;
  json?: boolean;
}

export async function resume(
  given: string,
  { approve, budget, concurrency, dryRun, json }: ResumeOptions,
): Promise<Ending> {
  const opened = (approve && refuseInsideCell("resume --approve")) ?? openRun(given);
  if (isRefusal(opened)) return opened;
  const { store, run } = opened;
  const prepared = await prepareResume(store, {
    run: run.id,
    budget,
    concurrency,
    approvals: advanceApprovals(approve),
  });
  if (isRefusal(prepared)) return prepared;
  if (dryRun) return (await import("../running/dry-run.ts")).showPlan(prepared, run.path, json);
  return hostRun(prepared, { store, audience: await findAudience(json), json, preface: describeReruns(prepared, run) });
}
