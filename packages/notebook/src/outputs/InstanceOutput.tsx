import "./outputs.css";
import { isKind } from "@lanebook/document";
import { isWork, type InstanceState, type Key } from "@lanebook/engine";
import { memo, type ReactNode } from "react";
import { askingInside, shownChild, useChoices } from "../runs/choices.ts";
import { Figures, type InstanceProps } from "../runs/Figures.tsx";
import { type TrackedRun, useRunChanges } from "../runs/tracked.ts";
import { KindBadge } from "../ui/KindBadge.tsx";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { Items } from "./containers/Items.tsx";
import { Rounds } from "./containers/Rounds.tsx";
import { Fold } from "./Fold.tsx";
import { InSteps } from "./InSteps.tsx";
import { Notes } from "./Notes.tsx";
import { Versions } from "./Versions.tsx";
import { WorkOutput } from "./WorkOutput.tsx";

interface InstanceOutputProps extends InstanceProps {
  /** The document draws the cells inside it, so only what has no cell there is listed. */
  inDocument?: boolean;
  /** An approval's text, if that is on screen already. */
  written?: string;
}

/** All that one instance has to show, in a live run or a past one. */
export const InstanceOutput = memo(function InstanceOutput({
  run,
  instance,
  inDocument,
  written,
}: InstanceOutputProps) {
  const draw = (version: InstanceState): ReactNode =>
    isWork(version) ? (
      <WorkOutput key={version.key} run={run} instance={version} written={written} />
    ) : (
      <ContainerOutput key={version.key} run={run} instance={version} inDocument={inDocument && version === instance} />
    );
  if (instance.replaces === undefined) return draw(instance);
  return (
    <Versions run={run} instance={instance}>
      {draw}
    </Versions>
  );
});

/** The steps that Lanebook adds around an item's cells, which have an id that no cell can have. */
const isOwnStep = ({ id }: InstanceState): boolean => id.includes(".");

function ContainerOutput({ run, instance, inDocument }: InstanceOutputProps): ReactNode {
  useRunChanges(run);
  useChoices();
  const { kind, reason } = instance;
  const repeats = kind === "each" || kind === "loop";
  const shown = repeats ? shownChild(run, instance) : instance;
  const isListed = !inDocument || kind === "pipeline";
  return (
    <>
      {kind === "each" && <Items run={run} instance={instance} shown={shown?.key} />}
      {kind === "loop" && <Rounds run={run} instance={instance} shown={shown?.key} />}
      {shown && <InstanceList key={shown.key} run={run} parent={shown.key} only={isListed ? undefined : isOwnStep} />}
      {reason?.by === undefined && <Notes run={run} instance={instance} />}
    </>
  );
}

interface InstanceListProps {
  run: TrackedRun;
  /** Absent for the run's top level. */
  parent?: Key;
  only?: (instance: InstanceState) => boolean;
}

/** The cells inside an instance, a row each. One that has failed or asks something is open. */
export function InstanceList({ run, parent, only = () => true }: InstanceListProps): ReactNode {
  useRunChanges(run);
  const children = run.children(parent).filter(only);
  if (children.length === 0) return null;
  const asking = askingInside(run);
  return (
    <div className="instance-list">
      <InSteps items={children} step={100} noun="cell">
        {(child) => (
          <Fold
            key={child.id}
            className="instance"
            open={asking.has(child.key) || child.status === "failed"}
            summary={
              <>
                <StatusIcon status={child.status} size={14} />
                {isKind(child.kind) && <KindBadge kind={child.kind} />}
                <strong className="truncate">{child.title ?? child.id}</strong>
                <span className="spacer" />
                <Figures run={run} instance={child} />
              </>
            }
          >
            <InstanceOutput run={run} instance={child} />
          </Fold>
        )}
      </InSteps>
    </div>
  );
}
