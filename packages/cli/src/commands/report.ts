import { existsSync, realpathSync } from "node:fs";
import { type ReportFormat, writeReport } from "@lanebook/kernel/report";
import { type Ending, isRefusal, refuse } from "../command.ts";
import { deliverConversion, type OutOptions, refuseOverPipeline } from "../output/conversion.ts";
import { openRun } from "../running/lookup.ts";

export async function report(given: string, options: OutOptions & { format?: ReportFormat }): Promise<Ending> {
  const opened = openRun(given);
  if (isRefusal(opened)) return opened;
  const { store, run } = opened;
  const { out = "", format = /\.(md|markdown)$/i.test(out) ? "markdown" : "html" } = options;
  if (existsSync(out) && Object.hasOwn(run.sources, realpathSync.native(out))) {
    return refuse("usage", "--out names a pipeline of this run", "Give another path.");
  }
  return (
    refuseOverPipeline(options.out) ??
    deliverConversion({ text: writeReport(store.home, run, format), notices: [] }, options)
  );
}
