import { formatCost } from "@lanebook/engine";
import type { Complaint } from "@lanebook/kernel/server";
import { type ReactNode, useState } from "react";
import { documentUrl, navigate } from "../app/router.ts";
import { currentDocument } from "../document/context.ts";
import { placeAt } from "../document/outline.ts";
import { InSteps } from "../outputs/InSteps.tsx";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Field, Input } from "../ui/Field.tsx";
import { resumeRun } from "./actions.ts";
import { ChangedDialog } from "./ChangedDialog.tsx";
import { type Prompt, showPrompt } from "./prompts.ts";
import { StartDialog } from "./StartDialog.tsx";
import { ValuesDialog } from "./ValuesDialog.tsx";
import { sentence } from "./wording.ts";

const close = (): void => showPrompt(undefined);

export function PromptDialog({ prompt }: { prompt: Prompt }): ReactNode {
  if (prompt.kind === "start") return <StartDialog doc={prompt.doc} options={prompt.options} />;
  if (prompt.kind === "changed") return <ChangedDialog {...prompt} />;
  if (prompt.kind === "values") return <ValuesDialog {...prompt} />;
  return prompt.kind === "budget" ? <BudgetDialog {...prompt} /> : <ProblemsDialog {...prompt} />;
}

function BudgetDialog({ run, request }: Extract<Prompt, { kind: "budget" }>): ReactNode {
  const [budget, setBudget] = useState("");
  const { costUsd, costIncomplete } = run.state;
  return (
    <Dialog
      title="Raise the budget"
      description={`This run has spent ${formatCost(costUsd, costIncomplete)}, which counts towards the new budget.`}
      onClose={close}
      onSubmit={() => {
        close();
        void resumeRun(run, { ...request, budget: Number(budget) });
      }}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!(Number(budget) > costUsd)}>
            Carry on
          </Button>
        </>
      }
    >
      <Field label="Budget" hint="US dollars, for this run alone.">
        <Input type="number" min={0} step="any" value={budget} onChange={({ target }) => setBudget(target.value)} />
      </Field>
    </Dialog>
  );
}

function ProblemsDialog({ problems, wayOn }: Extract<Prompt, { kind: "problems" }>): ReactNode {
  const goOn = (): void => {
    close();
    wayOn?.run();
  };
  return (
    <Dialog
      title="Nothing has run"
      onClose={close}
      actions={
        <>
          <Button onClick={close}>{wayOn ? "Cancel" : "OK"}</Button>
          {wayOn && (
            <Button variant="primary" onClick={goOn}>
              {wayOn.label}
            </Button>
          )}
        </>
      }
    >
      <InSteps items={problems} step={20} noun="problem">
        {({ message, fix, at }, index) => (
          <div key={index} className="run-problem">
            <div>{withCode(sentence(message))}</div>
            <div className="muted">{withCode(fix)}</div>
            {at && (
              <button type="button" onClick={() => goTo(at)}>
                {at.file.split("/").at(-1)}:{at.line}
              </button>
            )}
          </div>
        )}
      </InSteps>
    </Dialog>
  );
}

function withCode(text: string): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

function goTo({ file, offset }: NonNullable<Complaint["at"]>): void {
  close();
  const doc = currentDocument();
  if (doc?.getState().path !== file) return navigate(documentUrl(file));
  const place = placeAt(doc.getState(), offset);
  if (place) doc.selectBlock(place.node.key);
}
