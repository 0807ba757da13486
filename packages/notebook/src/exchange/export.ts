import { type ExportFormat, exportPipeline, parsePipeline, positionAt } from "@lanebook/document";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { nameOf } from "../files/pipelines.ts";
import { flush, sessionAt } from "../files/sessions.ts";
import { download } from "../ui/download.ts";

const NOTICES_SHOWN = 6;

/** Rejects with a message for the person. */
export async function downloadPipeline(path: string, format: ExportFormat): Promise<void> {
  const open = sessionAt(path);
  if (open && !(await flush(open.doc))) return;
  const { onDisk } = await unwrap(api.files.read.$get({ query: { path } }));
  if (!onDisk) throw new Error(`${path} is no longer there`);
  const pipeline = parsePipeline(onDisk.text);
  const error = pipeline.diagnostics.find(({ severity }) => severity === "error");
  if (error) throw new Error(`Line ${positionAt(onDisk.text, error.span.start).line} has an error: ${error.message}`);

  const { text, notices } = exportPipeline(pipeline, format, nameOf(path));
  download(`${nameOf(path)}.${format === "agentflow" ? "pipeline" : "lanebook"}.json`, "application/json", text);
  if (notices.length === 0) return;
  const more = notices.length > NOTICES_SHOWN ? [`And ${notices.length - NOTICES_SHOWN} more.`] : [];
  toast.warning("Not all of it fits that format", {
    description: [...notices.slice(0, NOTICES_SHOWN), ...more].join(" "),
    duration: Infinity,
    closeButton: true,
  });
}
