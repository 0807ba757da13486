import { checkInput } from "@lanebook/document";
import { type Estimate, estimateCaveats, formatCost, formatDuration } from "@lanebook/engine";
import { type ReactNode, useSyncExternalStore } from "react";
import { useDocument, useDocumentState } from "../document/context.ts";
import { filledFrom } from "./given.ts";
import { runsOf, usePipelineRuns } from "./pipeline-runs.ts";
import { onRunChange } from "./tracked.ts";
import { useEstimate } from "./useEstimate.ts";
import { ValueField, withValue } from "./ValueField.tsx";

/** Long enough to stay out of the way of the first paint, and of a cell that is run again and again. */
const ESTIMATE_DELAY_MS = 700;

/** The values that the next run will have, and what a whole run usually takes. Nothing here changes the file. */
export function RunValues(): ReactNode {
  const doc = useDocument();
  const frontmatter = useDocumentState(({ pipeline }) => pipeline.frontmatter);
  const cellCount = useDocumentState(({ pipeline }) => pipeline.byId.size);
  const given = usePipelineRuns((state) => state.given);
  const last = usePipelineRuns(({ recent }) => recent.find(({ state }) => !state.settings.selection.only) ?? recent[0]);
  const lastEnd = useSyncExternalStore(onRunChange, () => last?.state.sittings.at(-1)?.endedAt);
  const asked = { ...filledFrom(last?.state.settings, given, frontmatter), selection: {} };
  const estimate = useEstimate(doc, asked, ESTIMATE_DELAY_MS, `${lastEnd} ${cellCount} ${frontmatter.estimateMs}`);
  const usually = estimate && describeUsual(estimate);

  const field = (kind: "inputs" | "variables", name: string) => ({
    value: Object.hasOwn(given[kind], name) ? given[kind][name] : undefined,
    onChange: (value?: string) => runsOf(doc).give({ ...given, [kind]: withValue(given[kind], name, value) }),
  });
  return (
    <div className="run-values">
      {[...frontmatter.inputs].map(([name, declared]) => {
        const props = field("inputs", name);
        const checked = props.value === undefined ? undefined : checkInput(name, declared, props.value);
        const fix = checked && "fix" in checked ? checked.fix : undefined;
        return (
          <label key={name} title={fix ?? declared.description}>
            {name}
            <ValueField declared={declared} invalid={fix !== undefined} {...props} />
          </label>
        );
      })}
      {[...frontmatter.variables].map(([name, value]) => (
        <label key={name}>
          {name}
          <ValueField declared={{ default: value }} {...field("variables", name)} />
        </label>
      ))}
      {usually && (
        <span className="run-usual" title={estimateCaveats(estimate).join("; ")}>
          {usually}
        </span>
      )}
    </div>
  );
}

function describeUsual({ durationMs, durationIncomplete, costUsd, costIncomplete }: Estimate): string | undefined {
  const parts = [durationMs && formatDuration(durationMs), costUsd && formatCost(costUsd)].filter(Boolean);
  if (!costUsd && (durationMs ?? 0) < 1000) return undefined;
  return `Usually ${durationIncomplete || costIncomplete ? "at least" : "about"} ${parts.join(" and ")}`;
}
