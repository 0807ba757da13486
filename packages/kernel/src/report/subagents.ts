import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { RunState } from "@lanebook/engine";
import { type SubagentUsage, usageOfReplies } from "@lanebook/lanes";
import { globSync } from "tinyglobby";
import { claudeConfigFolder } from "../agents/list.ts";
import { statOf } from "../project/root.ts";

/**
 * What the subagents of a run's ended attempts used. Claude Code streams only a cell's total, so this comes from its
 * transcripts. One that it has deleted, or that is on a remote worker, is left out.
 */
export function readSubagentUsage(run: RunState): SubagentUsage {
  const usage: SubagentUsage = {};
  let projects: string[] | undefined;
  for (const { activity, endedAt } of [...run.instances.values()].flatMap(({ attempts }) => attempts)) {
    const session = activity.find((event) => event.type === "session");
    if (!session || endedAt === undefined) continue;
    for (const { id } of activity.filter((event) => event.type === "subagent-started")) {
      projects ??= globSync("projects/*", { cwd: claudeConfigFolder(), absolute: true, onlyDirectories: true });
      const file = join(basename(session.id), "subagents", basename(`agent-${id}.jsonl`));
      const path = projects.map((folder) => join(folder, file)).find((each) => statOf(each)?.isFile());
      const read = path === undefined ? undefined : readText(path);
      if (read !== undefined) usage[id] = usageOfReplies(read);
    }
  }
  return usage;
}

function readText(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}
