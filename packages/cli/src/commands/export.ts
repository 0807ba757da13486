import { basename } from "node:path";
import { type ExportFormat, exportPipeline, parsePipeline } from "@lanebook/document";
import { checkPipeline, findPipeline, readDocument } from "@lanebook/kernel";
import { type Ending, isRefusal } from "../command.ts";
import { deliverConversion, type OutOptions, refuseOverPipeline } from "../output/conversion.ts";

export async function exportFile(
  file: string,
  { format, out }: OutOptions & { format: ExportFormat },
): Promise<Ending> {
  const found = findPipeline(file, process.cwd());
  if (isRefusal(found)) return found;
  const read = readDocument(found.path);
  if (isRefusal(read)) return read;
  const pipeline = parsePipeline(read.source);
  if (pipeline.diagnostics.some(({ severity }) => severity === "error"))
    return { problems: await checkPipeline(found.path) };
  return (
    refuseOverPipeline(out) ?? deliverConversion(exportPipeline(pipeline, format, basename(found.path, ".md")), { out })
  );
}
