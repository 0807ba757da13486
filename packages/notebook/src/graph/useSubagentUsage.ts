import type { RunState } from "@lanebook/engine";
import type { SubagentUsage } from "@lanebook/lanes";
import { useEffect, useMemo, useState } from "react";
import { api, unwrap } from "../api/index.ts";
import { refresher } from "../api/refresher.ts";

/** Asked for again each time that an attempt with subagents ends. Until it comes, their lanes show no cost. */
export function useSubagentUsage({ id, instances }: RunState): SubagentUsage | undefined {
  const [usage, setUsage] = useState<SubagentUsage>();
  const refresh = useMemo(
    () =>
      refresher(
        async () => setUsage(await unwrap(api.graph.subagents[":run"].$get({ param: { run: id } }))),
        () => setUsage(undefined),
      ),
    [id],
  );
  let ended = 0;
  for (const { attempts } of instances.values()) {
    for (const { endedAt, activity } of attempts)
      if (endedAt !== undefined && activity.some(({ type }) => type === "subagent-started")) ended++;
  }
  useEffect(() => void (ended > 0 && refresh()), [ended, refresh]);
  return usage;
}
