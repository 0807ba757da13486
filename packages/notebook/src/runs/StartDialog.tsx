import { checkInput } from "@lanebook/document";
import { estimateCaveats, formatEstimate, type Selection } from "@lanebook/engine";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { OpenDocument } from "../document/store.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Checkbox, Field, Input } from "../ui/Field.tsx";
import { startRun } from "./actions.ts";
import { filledFrom } from "./given.ts";
import { runsOf } from "./pipeline-runs.ts";
import { type RunOptions, showPrompt } from "./prompts.ts";
import { useEstimate } from "./useEstimate.ts";
import { ValueField, withValue } from "./ValueField.tsx";

function titleOf({ only, from, to, stale }: Selection): string {
  if (only) return `Run ${only.join(", ")}`;
  if (from ?? to) return from ? `Run from ${from}` : `Run up to ${to}`;
  return stale ? "Run what is stale" : "Run the pipeline";
}

/** Asks for a run's inputs, and shows its estimate before it starts. */
export function StartDialog({ doc, options }: { doc: OpenDocument; options: RunOptions }): ReactNode {
  const runs = runsOf(doc);
  const { frontmatter, byId } = doc.getState().pipeline;
  const [given, setGiven] = useState(() => {
    const { recent, given: typed } = runs.store.getState();
    return filledFrom(recent[0]?.state.settings, typed, frontmatter);
  });
  const [budget, setBudget] = useState("");
  const [noCache, setNoCache] = useState(false);
  const [tried, setTried] = useState(false);
  const estimate = useEstimate(doc, { ...given, selection: options.selection }, 100);

  const inputs = [...frontmatter.inputs].map(([name, declared]) => {
    const value = Object.hasOwn(given.inputs, name) ? given.inputs[name] : undefined;
    const text = value ?? declared.default;
    const checked = text === undefined ? { fix: "This needs a value." } : checkInput(name, declared, text);
    return { name, declared, value, fix: "fix" in checked ? checked.fix : undefined };
  });
  const cells = [...byId.values()];
  const close = (): void => showPrompt(undefined);
  const start = (): void => {
    setTried(true);
    if (inputs.some(({ fix }) => fix)) return;
    close();
    runs.give(given);
    // The estimate may not have come yet, and then a costly run is asked about once more.
    const estimateSeen = estimate !== undefined;
    void startRun(doc, {
      ...options,
      estimateSeen,
      noCache: noCache || undefined,
      budget: budget ? Number(budget) : undefined,
    });
  };

  return (
    <Dialog
      title={titleOf(options.selection)}
      onClose={close}
      onSubmit={start}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" variant="primary" icon={Play}>
            Run
          </Button>
        </>
      }
    >
      {inputs.map(({ name, declared, value, fix }) => (
        <Field key={name} label={name} hint={declared.description} error={tried && fix}>
          <ValueField
            declared={declared}
            value={value}
            invalid={tried && fix !== undefined}
            onChange={(next) => setGiven({ ...given, inputs: withValue(given.inputs, name, next) })}
          />
        </Field>
      ))}
      {cells.some(({ kind }) => kind === "ai" || kind === "pipeline") && (
        <Field label="Budget" hint="US dollars, for this run alone.">
          <Input
            type="number"
            min={0}
            step="any"
            placeholder={frontmatter.budget?.toString() ?? "none"}
            value={budget}
            onChange={({ target }) => setBudget(target.value)}
          />
        </Field>
      )}
      {cells.some(({ options: { cache }, kind }) => cache || kind === "pipeline") && (
        <Checkbox
          label="Ignore cached results"
          checked={noCache}
          onChange={({ target }) => setNoCache(target.checked)}
        />
      )}
      <div className="run-estimate" role="status">
        <strong>Estimate</strong>
        {estimate ? formatEstimate(estimate) : inputs.some(({ fix }) => fix) ? "once the inputs are given" : "…"}
        {estimate && <span className="muted">{estimateCaveats(estimate).join("; ")}</span>}
      </div>
    </Dialog>
  );
}
