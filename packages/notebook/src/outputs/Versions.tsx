import { type InstanceState, revisionsOf, shownResult } from "@lanebook/engine";
import { type ReactNode, useState } from "react";
import type { InstanceProps } from "../runs/Figures.tsx";
import { type TrackedRun, useRunChanges } from "../runs/tracked.ts";
import { Fold } from "./Fold.tsx";
import { Note } from "./questions/Decision.tsx";
import { Tabs } from "./Tabs.tsx";
import { TextChange } from "./TextChange.tsx";

/** The critic that sent a version back. It is the cell after it that was replaced along with it and gave that verdict. */
function criticOf({ state }: TrackedRun, version: InstanceState): InstanceState | undefined {
  return [...state.instances.values()].find(
    ({ parent, position, revision, result }) =>
      parent === version.parent &&
      position > version.position &&
      revision === version.revision &&
      result?.verdict === "revise",
  );
}

/** Chooses among the versions that critics asked for, and shows why each was made and what it changed. */
export function Versions({
  run,
  instance,
  children,
}: InstanceProps & { children: (version: InstanceState) => ReactNode }): ReactNode {
  useRunChanges(run);
  const [chosen, choose] = useState<number>();
  const versions = revisionsOf(run.state, instance);
  const index = chosen ?? versions.length - 1;
  const [before, version = instance] = [versions[index - 1], versions[index]];
  const isCritic = versions[0]?.result?.verdict !== undefined;
  const critic = before && !isCritic ? criticOf(run, before) : undefined;
  const [earlierText, text] = [before?.result?.output?.text, shownResult(version)?.output?.text];
  return (
    <>
      <Tabs
        noun={isCritic ? "Review" : "Version"}
        statuses={versions.map(({ status, replacedBy }) => (replacedBy ? "sent back" : status))}
        chosen={index}
        onChoose={(next) => choose(next === versions.length - 1 ? undefined : next)}
      />
      {critic?.result?.note && (
        <div>
          <span className="muted">Asked for by {critic.title ?? `#${critic.id}`}</span>
          <Note text={critic.result.note} />
        </div>
      )}
      {!isCritic && earlierText !== undefined && text !== undefined && (
        <Fold summary={`Changes from version ${index}`}>
          <TextChange before={earlierText} after={text} />
        </Fold>
      )}
      {children(version)}
    </>
  );
}
