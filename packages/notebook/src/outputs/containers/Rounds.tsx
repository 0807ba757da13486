import type { Key } from "@lanebook/engine";
import type { ReactNode } from "react";
import { choose } from "../../runs/choices.ts";
import type { InstanceProps } from "../../runs/Figures.tsx";
import { Tabs } from "../Tabs.tsx";

/** Chooses the round of a loop that its cells show. Choosing the last goes back to following. */
export function Rounds({ run, instance, shown }: InstanceProps & { shown?: Key }): ReactNode {
  const rounds = run.children(instance.key);
  if (rounds.length === 0) return null;
  return (
    <Tabs
      noun="Round"
      statuses={rounds.map(({ key, status }) =>
        status === "succeeded" && run.children(key).some((child) => child.status === "failed") ? "failed" : status,
      )}
      chosen={rounds.findIndex(({ key }) => key === shown)}
      onChoose={(index) => choose(run, instance.key, index === rounds.length - 1 ? undefined : rounds[index]?.key)}
    />
  );
}
