import type { ExportFormat } from "@lanebook/document";
import { toast } from "sonner";
import { create } from "zustand";
import type { Command } from "../commands/registry.ts";
import { currentDocument } from "../document/context.ts";

export const useImporting = create<boolean>(() => false);
export const showImport = (shown: boolean): void => useImporting.setState(shown, true);

export const EXPORT_FORMATS: [ExportFormat, string][] = [
  ["json", "Export as JSON"],
  ["agentflow", "Export for AgentFlow"],
];

export function exportFile(path: string, format: ExportFormat): void {
  import("./export.ts")
    .then(({ downloadPipeline }) => downloadPipeline(path, format))
    .catch(({ message }: Error) => toast.error("Nothing was exported", { description: message }));
}

export const EXCHANGE_COMMANDS: Command[] = [
  { id: "file.import", title: "Import a pipeline…", group: "File", run: () => showImport(true) },
  ...EXPORT_FORMATS.map(([format, title]) => ({
    id: `file.export.${format}`,
    title,
    group: "File",
    enabled: () => Boolean(currentDocument()),
    run: () => exportFile(currentDocument()?.getState().path ?? "", format),
  })),
];
