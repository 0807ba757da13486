import { checkPipeline, findPipeline, readWithSubPipelines } from "@lanebook/kernel";
import { buildWorkflowGraph } from "@lanebook/lanes";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { type DrawingOptions, printGraph } from "../output/drawing.ts";
import { openRun } from "../running/lookup.ts";

interface GraphOptions extends DrawingOptions {
  run?: string;
  expand?: boolean;
}

export async function graph(file: string | undefined, options: GraphOptions): Promise<Ending> {
  if (options.run !== undefined && file === undefined) {
    const opened = openRun(options.run);
    if (isRefusal(opened)) return opened;
    const { run } = opened;
    const { readSubagentUsage } = await import("@lanebook/kernel/report");
    const itemLanes = options.expand ? Infinity : undefined;
    printGraph(buildWorkflowGraph({ run, itemLanes, subagentUsage: readSubagentUsage(run) }), options);
    return EXIT.succeeded;
  }
  if (file === undefined || options.run !== undefined) {
    return refuse("usage", "graph draws either a pipeline or a run", "Give a file, or --run RUN.");
  }
  if (options.view === "timeline")
    return refuse("usage", "only a run has a timeline", "Give --run RUN instead of a file.");
  const found = findPipeline(file, process.cwd());
  if (isRefusal(found)) return found;
  // A picture of a document with errors would show an order that will never run.
  const problems = await checkPipeline(found.path);
  if (problems.some(({ severity }) => severity === "error")) return { problems };
  const read = readWithSubPipelines(found.path);
  if (isRefusal(read)) return read;
  printGraph(buildWorkflowGraph(options.expand ? read : { pipeline: read.pipeline }), options);
  return EXIT.succeeded;
}
