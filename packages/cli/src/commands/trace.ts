import { resolve } from "node:path";
import { findProject, readTranscript } from "@lanebook/kernel";
import { buildWorkflowGraph } from "@lanebook/lanes";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { type DrawingOptions, printGraph } from "../output/drawing.ts";
import type { OpenOptions } from "./open.ts";

export async function trace(path: string, options: DrawingOptions & OpenOptions & { open?: boolean }): Promise<Ending> {
  const { open, format, json, view } = options;
  if (open && (format !== undefined || json))
    return refuse("usage", "--open prints no picture", "Leave out --format and --json, or --open.");
  const transcript = readTranscript(path);
  if (isRefusal(transcript)) return transcript;
  if (open) {
    const { serve } = await import("./open.ts");
    return serve({ project: findProject("."), transcript: resolve(path) }, `/trace/${view}`, options);
  }
  printGraph(buildWorkflowGraph({ transcript }), options);
  return EXIT.succeeded;
}
