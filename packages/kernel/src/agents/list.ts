import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { type AgentDefinition, parseAgent, type SkippedAgent } from "./parse.ts";

interface Located {
  /** Absolute. */
  path: string;
  scope: "project" | "user";
}

export type Agent = AgentDefinition & Located & { source: string };

export interface AgentList {
  /** By name. Of two with one name, only the nearer to the folder is here. */
  agents: Agent[];
  skipped: (SkippedAgent & Located)[];
}

export function claudeConfigFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
}

/** From `folder` up to the top of its repository, nearest first. */
function projectFolders(folder: string): string[] {
  if (folder === homedir()) return [];
  const isTop = existsSync(join(folder, ".git")) || dirname(folder) === folder;
  return [join(folder, ".claude", "agents"), ...(isTop ? [] : projectFolders(dirname(folder)))];
}

export function readAgentFile(path: string): (AgentDefinition & { source: string }) | SkippedAgent {
  let source: string;
  try {
    source = readFileSync(path, "utf8");
  } catch (error) {
    return { skipped: `it cannot be read (${(error as NodeJS.ErrnoException).code})` };
  }
  const parsed = parseAgent(source);
  return "skipped" in parsed ? parsed : { ...parsed, source };
}

/** The agents that Claude Code finds in files when it starts in `folder`, and the files that it passes over. */
export function listAgents(folder: string): AgentList {
  const places: Located[] = [
    ...projectFolders(folder).map((path) => ({ path, scope: "project" as const })),
    { path: join(claudeConfigFolder(), "agents"), scope: "user" },
  ];
  const agents = new Map<string, Agent>();
  const skipped: AgentList["skipped"] = [];
  for (const { path: cwd, scope } of places) {
    for (const path of globSync("**/*.md", { cwd, absolute: true, dot: true }).sort()) {
      const read = readAgentFile(path);
      if ("skipped" in read) {
        skipped.push({ ...read, path, scope });
        continue;
      }
      const nearer = agents.get(read.name);
      if (!nearer) agents.set(read.name, { ...read, path, scope });
      else if (nearer.path.startsWith(cwd)) nearer.warnings.push(`${path} has the same name, and only one is used`);
    }
  }
  return { agents: [...agents.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), skipped };
}
