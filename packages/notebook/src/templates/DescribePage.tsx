import "../ui/library.css";
import { formatCost, formatCount } from "@lanebook/engine";
import type { Drafting } from "@lanebook/kernel/server";
import { ChevronLeft, Sparkles, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { useAnswer } from "../api/useAnswer.ts";
import { Link } from "../app/Link.tsx";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Field, Input, TextArea } from "../ui/Field.tsx";
import { Findings, findings } from "../ui/Findings.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { CopyDialog } from "./CopyDialog.tsx";
import { PipelinePreview } from "./PipelinePreview.tsx";

const readDraft = () => unwrap(api.templates.draft.$get());
const send = (call: Promise<unknown>): void => void call.catch(({ message }: Error) => toast.error(message));

export default function DescribePage(): ReactNode {
  const [answer] = useAnswer(readDraft, "draft-changed");
  const [typed, setTyped] = useState<string>();
  const [budget, setBudget] = useState("");
  if (!answer) return <Spinner />;
  if (answer instanceof Error) return <EmptyState title="Cannot draft a pipeline">{answer.message}</EmptyState>;
  const { drafting, usualBudget } = answer;
  const request = typed ?? drafting?.request ?? "";
  const isWorking = drafting?.state === "working";
  const start = (): void =>
    send(unwrap(api.templates.draft.$post({ json: { request, budget: budget ? Number(budget) : usualBudget } })));

  return (
    <div className="library">
      <Link className="library-back" href="/templates">
        <ChevronLeft size={14} aria-hidden /> Templates
      </Link>
      <header className="page-header">
        <h1>Describe it</h1>
      </header>
      <div className="library-columns">
        <div className="library-stack">
          <form className="library-stack" onSubmit={(event) => (event.preventDefault(), start())}>
            <Field label="What should the pipeline do?" hint="Claude cannot read your files, so name your commands.">
              <TextArea
                rows={7}
                autoFocus
                required
                placeholder="Update the dependencies with npm, fix what breaks until npm test passes, and ask me before pushing."
                value={request}
                onChange={({ target }) => setTyped(target.value)}
              />
            </Field>
            <Field label="Budget" hint="US dollars, for the draft and its repairs.">
              <Input
                type="number"
                min={0.01}
                step="any"
                placeholder={String(usualBudget)}
                value={budget}
                onChange={({ target }) => setBudget(target.value)}
              />
            </Field>
            <div className="library-actions">
              <Button
                type="submit"
                variant={drafting?.state === "done" ? "default" : "primary"}
                icon={Sparkles}
                disabled={isWorking}
              >
                {drafting?.state === "done" ? "Draft it again" : "Draft it"}
              </Button>
              {isWorking && (
                <Button icon={Square} onClick={() => send(unwrap(api.templates.draft.stop.$post()))}>
                  Stop
                </Button>
              )}
            </div>
          </form>
          {drafting?.state === "failed" && <Findings label="Problems" items={findings("error", [drafting.message])} />}
          {drafting?.state === "done" && <Verdict draft={drafting} />}
        </div>
        {drafting?.state === "done" ? (
          <PipelinePreview key={drafting.runs.join()} source={drafting.source} first="Source" />
        ) : (
          <div className="pipeline-preview">
            {isWorking ? (
              <Spinner
                label={drafting.mistakes ? `Repairing ${formatCount(drafting.mistakes, "mistake")}…` : "Drafting…"}
              />
            ) : (
              <EmptyState icon={Sparkles} title="The draft appears here">
                Claude Code writes it with no tools, and repairs what the checks find. It is shown, and not run.
              </EmptyState>
            )}
          </div>
        )}
      </div>
    </div>
  );
}

function Verdict({ draft }: { draft: Extract<Drafting, { state: "done" }> }): ReactNode {
  const { name, source, problems, stopped, runs, costUsd, costIncomplete } = draft;
  const [isSaving, setSaving] = useState(false);
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const placed = problems.map(({ at, ...rest }) => ({
    ...rest,
    message: at ? `Line ${at.line}: ${rest.message}` : rest.message,
  }));
  return (
    <section className="library-stack" aria-label="Draft">
      <h2>{errors === 0 ? "The draft passes the checks" : `The draft still has ${formatCount(errors, "error")}`}</h2>
      <p className="muted">
        It cost {formatCost(costUsd, costIncomplete)}
        {runs.length > 1 && `, with ${formatCount(runs.length - 1, "repair")}`}. Nothing in it has run: read it first.
      </p>
      <Findings
        label="Problems"
        items={[...findings("warning", stopped ? [`The repairs ended early: ${stopped}`] : []), ...placed]}
      />
      <div className="library-actions">
        <Button variant="primary" onClick={() => setSaving(true)}>
          Add to the project…
        </Button>
      </div>
      {isSaving && (
        <CopyDialog title="Add to the project" name={name} source={source} onClose={() => setSaving(false)} />
      )}
    </section>
  );
}
