import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { PROJECT_AGENTS } from "./generated.ts";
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
  /** Sound files that lose to another of the same name. */
  shadowed: Agent[];
}

export function claudeConfigFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
}

/** From `folder` up to the top of its repository, nearest first. */
function projectFolders(folder: string): string[] {
  if (folder === homedir()) return [];
  const isTop = existsSync(join(folder, ".git")) || dirname(folder) === folder;
  return [join(folder, PROJECT_AGENTS), ...(isTop ? [] : projectFolders(dirname(folder)))];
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

/** Every file that Claude Code looks at when it starts in `folder`, the nearest folder's first. */
function agentFiles(folder: string): (Located & { folder: string })[] {
  const places: Located[] = [
    ...projectFolders(folder).map((path) => ({ path, scope: "project" as const })),
    { path: join(claudeConfigFolder(), "agents"), scope: "user" },
  ];
  return places.flatMap(({ path: cwd, scope }) =>
    globSync("**/*.md", { cwd, absolute: true, dot: true })
      .sort()
      .map((path) => ({ path, scope, folder: cwd })),
  );
}

/** The agents that Claude Code finds in files when it starts in `folder`, and the files that it passes over. */
export function listAgents(folder: string): AgentList {
  const agents = new Map<string, Agent>();
  const skipped: AgentList["skipped"] = [];
  const shadowed: Agent[] = [];
  for (const { path, scope, folder: place } of agentFiles(folder)) {
    const read = readAgentFile(path);
    if ("skipped" in read) {
      skipped.push({ ...read, path, scope });
      continue;
    }
    const nearer = agents.get(read.name);
    if (nearer) shadowed.push({ ...read, path, scope });
    else agents.set(read.name, { ...read, path, scope });
    if (nearer?.path.startsWith(place)) nearer.warnings.push(`${path} has the same name, and only one is used`);
  }
  return { agents: [...agents.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), skipped, shadowed };
}
