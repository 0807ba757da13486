import { resolve } from "node:path";
import { findProject, readTranscript } from "@lanebook/kernel";
import { buildWorkflowGraph } from "@lanebook/lanes";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { type DrawingOptions, printGraph } from "../output/drawing.ts";
import type { Hosting } from "../serving/host.ts";

interface TraceOptions extends DrawingOptions, Pick<Hosting, "port" | "browser"> {
  open?: boolean;
}

export async function trace(path: string, options: TraceOptions): Promise<Ending> {
  const { open, format, json, view, port, browser } = options;
  if (open && (format !== undefined || json))
    return refuse("usage", "--open prints no picture", "Leave out --format and --json, or --open.");
  const transcript = readTranscript(path);
  if (isRefusal(transcript)) return transcript;
  if (open) {
    const { hostKernel } = await import("../serving/host.ts");
    return hostKernel({ project: findProject("."), transcript: resolve(path), page: `/trace/${view}`, port, browser });
  }
  printGraph(buildWorkflowGraph({ transcript }), options);
  return EXIT.succeeded;
}
