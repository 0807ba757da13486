import { positionAt } from "../diagnostics/position.ts";
import { lineStart } from "../edits/lines.ts";
import type { Pipeline } from "../model.ts";
import { parsePipeline } from "../parse.ts";
import { exportAgentFlow } from "./agentflow/export.ts";
import { importAgentFlow } from "./agentflow/import.ts";
import type { Conversion, Converted } from "./conversion.ts";
import { exportJson, importJson } from "./own-json.ts";
import { importRunbook } from "./runbook.ts";
import { importWorkflowTemplate } from "./workflow-template.ts";

export type { Conversion, Converted } from "./conversion.ts";

export type ExportFormat = "json" | "agentflow";

/** `name` is for a pipeline whose frontmatter has none. */
export function exportPipeline(pipeline: Pipeline, format: ExportFormat, name: string): Converted {
  return format === "json" ? exportJson(pipeline, name) : exportAgentFlow(pipeline, name);
}

function convert(text: string, fileName: string, folder: string | undefined): Conversion {
  if (!/\.json$/i.test(fileName) && !/^\s*\{\s*"/.test(text)) return importRunbook(text, folder);
  let json: unknown;
  try {
    json = JSON.parse(text.trimStart());
  } catch (error) {
    return { errors: [`it is not valid JSON: ${(error as Error).message}`] };
  }
  const has = (key: string): boolean => Object.hasOwn(Object(json), key);
  if (has("lanebook")) return importJson(json);
  if (has("nodeDefinitions")) return importWorkflowTemplate(json);
  if (has("nodes")) return importAgentFlow(json);
  return {
    errors: [
      "it has none of `nodes` (AgentFlow), `nodeDefinitions` (a workflow template) and `lanebook` (our own JSON)",
    ],
  };
}

/**
 * Markdown without errors, from any format that Lanebook reads. `folder` leads from the project to the file, for
 * formats whose cells run beside it.
 */
export function importPipeline(text: string, fileName: string, folder?: string): Conversion {
  const converted = convert(text, fileName, folder);
  if ("errors" in converted) return converted;
  const { diagnostics } = parsePipeline(converted.text);
  const lineAt = (offset: number): string => {
    const { line } = positionAt(converted.text, offset);
    return `line ${line} of the result (${/.{0,60}/.exec(converted.text.slice(lineStart(converted.text, offset)))?.[0].trim()})`;
  };
  const told = (severity: string): string[] =>
    diagnostics.flatMap((found) =>
      found.severity === severity ? `${lineAt(found.span.start)}: ${found.message}` : [],
    );
  return told("error").length > 0
    ? { errors: told("error") }
    : { ...converted, notices: [...converted.notices, ...told("warning")] };
}
