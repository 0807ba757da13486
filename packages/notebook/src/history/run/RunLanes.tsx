import type { ReactNode } from "react";
import { RunSwimlanes } from "../../graph/index.ts";
import { InstanceOutput } from "../../outputs/index.ts";
import type { TrackedRun } from "../../runs/tracked.ts";

export function RunLanes({ run }: { run: TrackedRun }): ReactNode {
  return (
    <RunSwimlanes
      run={run.state}
      frozen={run.isRewound}
      renderOutput={({ key = "" }) => {
        const instance = run.state.instances.get(key);
        return instance && <InstanceOutput key={key} run={run} instance={instance} />;
      }}
    />
  );
}
