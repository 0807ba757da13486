import { readTranscript } from "@lanebook/kernel";
import { buildWorkflowGraph } from "@lanebook/lanes";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { type DrawingOptions, printGraph } from "../output/drawing.ts";

export function trace(path: string, options: DrawingOptions): Ending {
  const transcript = readTranscript(path);
  if (isRefusal(transcript)) return transcript;
  printGraph(buildWorkflowGraph({ transcript }), options);
  return EXIT.succeeded;
}
