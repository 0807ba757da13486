import { checkInput, type Pipeline } from "@lanebook/document";
import { estimateCaveats, formatCost, formatEstimate } from "@lanebook/engine";
import type { Given } from "@lanebook/kernel";
import type { ListedTemplate } from "@lanebook/kernel/server";
import { ChevronLeft, Copy, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { Link } from "../app/Link.tsx";
import { documentUrl, navigate } from "../app/router.ts";
import { openFile, sessionAt } from "../files/sessions.ts";
import { startRun } from "../runs/index.ts";
import { runsOf } from "../runs/pipeline-runs.ts";
import { ValueField, withValue } from "../runs/ValueField.tsx";
import { Button } from "../ui/Button.tsx";
import { Field, TextArea } from "../ui/Field.tsx";
import { Findings } from "../ui/Findings.tsx";
import { CopyDialog } from "./CopyDialog.tsx";
import { PipelinePreview } from "./PipelinePreview.tsx";
import { titleOf } from "./wording.ts";

/** Opens the template as a document of this project, and runs it if that is still what the person has seen. */
async function runTemplate(template: ListedTemplate, given: Given): Promise<void> {
  const { path } = await unwrap(api.templates.place.$post({ json: { name: template.name } }));
  await openFile(path);
  navigate(documentUrl(path));
  const doc = sessionAt(path)?.doc;
  if (!doc) return;
  runsOf(doc).give(given);
  if (doc.getState().source !== template.source)
    throw new Error("The template has changed. Look it over, then run it.");
  await startRun(doc, { selection: {}, estimateSeen: true });
}

export function TemplateView({ template, pipeline }: { template: ListedTemplate; pipeline: Pipeline }): ReactNode {
  const { name, source, estimate } = template;
  const { description, inputs, variables, budget, requires } = pipeline.frontmatter;
  const [typed, setTyped] = useState<Given>({ inputs: {}, variables: {} });
  const [tried, setTried] = useState(false);
  const [isCopying, setCopying] = useState(false);
  const set = (part: keyof Given, key: string, value: string | undefined): void =>
    setTyped({ ...typed, [part]: withValue(typed[part], key, value) });
  const typedFor = (part: keyof Given, key: string) => (Object.hasOwn(typed[part], key) ? typed[part][key] : undefined);

  const fields = [...inputs].map(([input, declared]) => {
    const text = typedFor("inputs", input) ?? declared.default;
    const checked = text === undefined ? { fix: "This needs a value." } : checkInput(input, declared, text);
    return { input, declared, text, fix: "fix" in checked ? checked.fix : undefined };
  });

  function run(): void {
    setTried(true);
    if (fields.some(({ fix }) => fix)) return;
    // With the defaults spelt out, so that nothing that was typed for an earlier run takes their place.
    const given = {
      inputs: Object.fromEntries(fields.map(({ input, text = "" }) => [input, text])),
      variables: { ...Object.fromEntries(variables), ...typed.variables },
    };
    runTemplate(template, given).catch(({ message }: Error) => toast.error(message));
  }

  return (
    <div className="library">
      <Link className="library-back" href="/templates">
        <ChevronLeft size={14} aria-hidden /> Templates
      </Link>
      <header className="page-header">
        <h1>{titleOf(pipeline, name)}</h1>
      </header>
      <div className="library-columns">
        <form className="library-stack" onSubmit={(event) => (event.preventDefault(), run())}>
          {description && <p>{description}</p>}
          <Findings label="Problems" items={pipeline.diagnostics} />
          {fields.map(({ input, declared, fix }) => (
            <Field key={input} label={input} hint={declared.description} error={tried && fix}>
              {declared.type === "string" && !declared.choices && declared.default === undefined ? (
                <TextArea
                  rows={4}
                  autoFocus={input === fields[0]?.input}
                  aria-invalid={tried && fix !== undefined}
                  value={typedFor("inputs", input) ?? ""}
                  onChange={({ target }) => set("inputs", input, target.value || undefined)}
                />
              ) : (
                <ValueField
                  declared={declared}
                  value={typedFor("inputs", input)}
                  invalid={tried && fix !== undefined}
                  onChange={(value) => set("inputs", input, value)}
                />
              )}
            </Field>
          ))}
          {[...variables].map(([variable, usual]) => (
            <Field key={variable} label={variable}>
              <ValueField
                declared={{ default: usual }}
                value={typedFor("variables", variable)}
                onChange={(value) => set("variables", variable, value)}
              />
            </Field>
          ))}
          <dl className="library-facts">
            {estimate && (
              <>
                <dt>Estimate</dt>
                <dd title={estimateCaveats(estimate).join("; ")}>{formatEstimate(estimate)}</dd>
              </>
            )}
            {budget !== undefined && (
              <>
                <dt>Budget</dt>
                <dd>{formatCost(budget)}</dd>
              </>
            )}
            {requires.length > 0 && (
              <>
                <dt>Needs</dt>
                <dd>{requires.map((program) => program.name).join(", ")}</dd>
              </>
            )}
          </dl>
          <div className="library-actions">
            <Button type="submit" variant="primary" icon={Play} disabled={!estimate}>
              Run
            </Button>
            <Button icon={Copy} onClick={() => setCopying(true)}>
              Copy into the project…
            </Button>
          </div>
          <p className="field-hint">
            {template.path
              ? `It runs from ${template.path}.`
              : "It runs in this project, from a scratch copy that git ignores. Copy it to change or share it."}
          </p>
        </form>
        <PipelinePreview source={source} />
      </div>
      {isCopying && (
        <CopyDialog title="Copy into the project" name={name} source={source} onClose={() => setCopying(false)} />
      )}
    </div>
  );
}
