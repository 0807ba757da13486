import "./exchange.css";
import { type Conversion, importPipeline, isId, LIMITS, slug } from "@lanebook/document";
import { formatBytes } from "@lanebook/engine";
import { FileUp } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { createPipeline, nameHint } from "../templates/create.ts";
import { PipelinePreview } from "../templates/PipelinePreview.tsx";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Field, Input } from "../ui/Field.tsx";
import { Findings, findings } from "../ui/Findings.tsx";
import { showImport } from "./commands.ts";

const close = (): void => showImport(false);

async function convert(file: File): Promise<Conversion> {
  if (file.size > LIMITS.documentBytes)
    return { errors: [`it is over the limit of ${formatBytes(LIMITS.documentBytes)}`] };
  const bytes = await file.arrayBuffer().catch(() => undefined);
  if (!bytes) return { errors: ["it cannot be read as a file"] };
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return { errors: ["it is not UTF-8 text"] };
  }
  return importPipeline(text, file.name);
}

export function ImportDialog(): ReactNode {
  const [chosen, setChosen] = useState<{ file: string; conversion: Conversion }>();
  const [name, setName] = useState("");
  const [error, setError] = useState<string>();
  const result = chosen && "text" in chosen.conversion ? chosen.conversion : undefined;

  async function take([file, ...others]: File[]): Promise<void> {
    if (!file) return;
    const conversion = others.length > 0 ? { errors: ["choose one file at a time"] } : await convert(file);
    setChosen({ file: file.name, conversion });
    // Other imported pipelines may call it by the name that it has.
    const stem = file.name.replace(/(\.pipeline|\.lanebook)?\.\w+$/, "");
    setName(isId(stem) ? stem : slug(stem));
    setError(undefined);
  }

  // Anywhere in the window, since a drop that just missed would have the browser leave the notebook for the file.
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") void take([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "drop"] as const) addEventListener(type, (event) => onDrag(event), listening);
    return () => listening.abort();
  }, []);

  function create(): void {
    if (result) createPipeline(name, result.text).then(close, ({ message }: Error) => setError(message));
  }

  return (
    <Dialog
      wide
      title="Import a pipeline"
      description="From AgentFlow, a workflow template, a Runme notebook, a runbook or Lanebook's JSON. Nothing runs."
      onClose={close}
      onSubmit={create}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!result}>
            Create
          </Button>
        </>
      }
    >
      <label className="drop-zone" data-chosen={chosen && ""}>
        <FileUp size={18} aria-hidden />
        <span className="truncate">
          {chosen ? `${chosen.file}: drop or choose another` : "Drop a file here, or choose one"}
        </span>
        <input
          type="file"
          aria-label="File to import"
          autoFocus
          onChange={({ target }) => {
            void take([...(target.files ?? [])]);
            // So that the same file can be chosen again once it has been corrected.
            target.value = "";
          }}
        />
      </label>
      {chosen && "errors" in chosen.conversion && (
        <Findings
          label="Problems"
          items={findings(
            "error",
            chosen.conversion.errors.map((why) => `Cannot import ${chosen.file}: ${why}`),
          )}
        />
      )}
      {result && (
        <div className="import-result library-stack">
          <Field label="Name" error={error} hint={nameHint(name)}>
            <Input value={name} onChange={({ target }) => (setName(target.value), setError(undefined))} />
          </Field>
          <Findings label="What behaves differently" items={findings("warning", result.notices)} />
          <PipelinePreview key={result.text} source={result.text} />
        </div>
      )}
    </Dialog>
  );
}
