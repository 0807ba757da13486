// An entry of its own, so that the drawing and markdown code stays off the path of a run.
import type { RunState } from "@lanebook/engine";
import { reportParts } from "./contents.ts";
import { reportHtml } from "./html.ts";
import { reportMarkdown } from "./markdown.ts";

export { readSubagentUsage } from "./subagents.ts";

export type ReportFormat = "html" | "markdown";

/** A run as one file that stands alone. `home` is the store's folder. */
export function writeReport(home: string, run: RunState, format: ReportFormat, environment = process.env): string {
  const parts = reportParts(home, run, environment);
  return format === "html" ? reportHtml(parts) : reportMarkdown(parts);
}
