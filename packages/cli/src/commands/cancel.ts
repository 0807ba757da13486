import { deliver } from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { commandLine } from "../output/paths.ts";
import { print } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";
import { findAudience } from "../running/audience.ts";
import { followUntil } from "../running/following.ts";
import { hostRun, printReport } from "../running/host.ts";
import { openRun } from "../running/lookup.ts";
import { verdict } from "../running/summary.ts";

const PATIENCE_MS = 10_000;

export async function cancel(given: string, { json }: { json?: boolean }): Promise<Ending> {
  const opened = openRun(given);
  if (isRefusal(opened)) return opened;
  const { store, run } = opened;
  const outcome = await deliver(store, run.id, { type: "cancel" });
  if (isRefusal(outcome)) return outcome;
  if (!("delivered" in outcome)) {
    // A parked run has no process, so its clean-up cells run in this one.
    const ending = await hostRun(outcome, { store, audience: await findAudience(json), json });
    return ending === EXIT.cancelled ? EXIT.succeeded : ending;
  }

  await followUntil(store, run, () => false, PATIENCE_MS);
  if (json) printReport(store, run);
  else if (run.status !== "running") print(verdict(run, styleFor(process.stdout)));
  else print(`Run ${run.id} is still stopping. To stop its clean-up too: ${commandLine("cancel", run.id)}`);
  return EXIT.succeeded;
}
