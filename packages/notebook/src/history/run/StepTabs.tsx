import { isKind } from "@lanebook/document";
import { formatCount, type InstanceState, isWork } from "@lanebook/engine";
import { type ReactNode, useState } from "react";
import { navigate, useQuery } from "../../app/router.ts";
import { labelOf } from "../../outputs/containers/ItemRow.tsx";
import { InstanceOutput } from "../../outputs/index.ts";
import { Figures } from "../../runs/Figures.tsx";
import type { TrackedRun } from "../../runs/tracked.ts";
import { sentence, STATUS_WORDS } from "../../runs/wording.ts";
import { EmptyState } from "../../ui/EmptyState.tsx";
import { Input } from "../../ui/Field.tsx";
import { KindBadge } from "../../ui/KindBadge.tsx";
import { matches } from "../../ui/search.ts";
import { StatusIcon } from "../../ui/StatusIcon.tsx";
import { hereWith } from "../urls.ts";
import { TabList } from "./TabList.tsx";

const MOST_TABS = 200;
const FILTER_FROM = 12;

/** A container has a tab only for a failure of its own, such as a list that could not be read. */
const isStep = (instance: InstanceState): boolean =>
  isWork(instance) || (instance.status === "failed" && instance.reason?.by === undefined);

/** The nearest item, round or sub-pipeline around it, which tells it from the other instances of its cell. */
function placeOf(run: TrackedRun, { parent = "" }: InstanceState): string {
  const around = run.state.instances.get(parent);
  if (!around) return "";
  if (around.kind === "item") return labelOf(around);
  if (around.kind === "round") return `round ${around.position}`;
  return around.kind === "pipeline" ? (around.title ?? around.id) : placeOf(run, around);
}

/** A tab for each step, with the room of the page for its output. */
export function StepTabs({ run }: { run: TrackedRun }): ReactNode {
  const [filter, setFilter] = useState("");
  const asked = useQuery("step");
  const steps = run.descendants(undefined).filter(isStep);
  const step =
    run.latest(asked ?? "") ??
    steps.find(
      ({ status, result }) => status === "waiting" || status === "running" || (status === "failed" && !result?.allowed),
    ) ??
    steps[0];
  if (!step) return <EmptyState title="No step has been reached" />;

  const matching = steps.filter(({ key, title, status }) => matches(filter, key, title, status));
  const listed = matching.filter((each, index) => index < MOST_TABS || each === step);
  const items = listed.map((each) => ({
    id: each.key,
    content: (
      <>
        <StatusIcon status={each.status} size={14} />
        <span className="truncate" title={each.key}>
          {each.title ?? each.id} <span className="muted">{placeOf(run, each)}</span>
        </span>
      </>
    ),
  }));
  return (
    <div className="steps">
      <div className="steps-list">
        {steps.length >= FILTER_FROM && (
          <Input
            type="search"
            aria-label="Filter the steps"
            placeholder="Name or status"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
        )}
        <TabList
          label="Steps"
          vertical
          items={items}
          chosen={step.key}
          onChoose={(key) => navigate(hereWith({ step: key }), { replace: true })}
        >
          {listed.length < matching.length && (
            <p className="muted">{formatCount(matching.length - listed.length, "more step")}. Filter to find one.</p>
          )}
        </TabList>
      </div>
      <section className="step" role="tabpanel" aria-label={step.key} data-own-keys>
        <header>
          <StatusIcon status={step.status} />
          {isKind(step.kind) && <KindBadge kind={step.kind} />}
          {step.title && <strong className="truncate">{step.title}</strong>}
          <code className="truncate muted">#{step.key}</code>
          <span className="spacer" />
          <Figures run={run} instance={step} />
        </header>
        <div className="fold-body">
          <InstanceOutput key={step.key} run={run} instance={step} />
        </div>
        {step.attempts.length === 0 && !step.result && (
          <p className="muted">{step.reason ? sentence(step.reason.message) : STATUS_WORDS[step.status]}</p>
        )}
      </section>
    </div>
  );
}
