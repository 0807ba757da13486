import { basename } from "node:path";
import { type ExportFormat, exportPipeline, parsePipeline } from "@lanebook/document";
import { checkPipeline, findPipeline, readDocument } from "@lanebook/kernel";
import { type Ending, isRefusal, refuse } from "../command.ts";
import { deliverConversion, isSameFile, type OutOptions } from "../output/conversion.ts";

export async function exportFile(
  file: string,
  { format, out }: OutOptions & { format: ExportFormat },
): Promise<Ending> {
  const found = findPipeline(file, process.cwd());
  if (isRefusal(found)) return found;
  if (out !== undefined && isSameFile(out, found.path))
    return refuse("usage", "--out names the pipeline itself", "Give another path.");
  const read = readDocument(found.path);
  if (isRefusal(read)) return read;
  const pipeline = parsePipeline(read.source);
  if (pipeline.diagnostics.some(({ severity }) => severity === "error"))
    return { problems: await checkPipeline(found.path) };
  return deliverConversion(exportPipeline(pipeline, format, basename(found.path, ".md")), { out });
}
