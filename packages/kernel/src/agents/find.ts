import { basename, join } from "node:path";
import { nearest } from "@lanebook/document";
import { globSync } from "tinyglobby";
import { type Agent, claudeConfigFolder, listAgents, readAgentFile } from "./list.ts";

export const BUILT_IN_AGENTS = [
  "claude",
  "claude-code-guide",
  "Explore",
  "general-purpose",
  "Plan",
  "statusline-setup",
];

/** No `agent` means that it has no file of ours to read: it is built in, or a plugin's. */
export type FoundAgent = { agent?: Agent } | { problem: { message: string; fix: string } };

/** Whether Claude Code, started in `folder`, would know the agent `name`. */
export function findAgent(folder: string, name: string): FoundAgent {
  const { agents, skipped } = listAgents(folder);
  const agent = agents.find((agent) => agent.name === name);
  if (agent) return { agent };
  const isNamed = (file: { name?: string; path: string }): boolean =>
    file.name === name || basename(file.path, ".md") === name;
  const broken = skipped.find(isNamed);
  if (BUILT_IN_AGENTS.includes(name) || (!broken && name.includes(":")) || isInPlugin(name)) return {};
  if (broken) {
    const message = `Claude Code skips the agent file ${broken.path}: ${broken.skipped}`;
    return { problem: { message, fix: "Start the file with valid frontmatter that has a name and a description." } };
  }
  const meant = agents.find(isNamed)?.name ?? nearest(name, [...agents.map(({ name }) => name), ...BUILT_IN_AGENTS]);
  const fix = meant
    ? `Did you mean "${meant}"?`
    : `Add .claude/agents/${name}.md, or pick one from \`lanebook agents\`.`;
  return { problem: { message: `there is no agent named "${name}"`, fix } };
}

/** A plugin's agent also answers to its name without the plugin's. Whether the plugin is on shows only at the start. */
function isInPlugin(name: string): boolean {
  const cwd = join(claudeConfigFolder(), "plugins");
  return globSync("**/agents/**/*.md", { cwd, absolute: true, ignore: ["**/node_modules"] }).some(
    (path) => (readAgentFile(path).name ?? basename(path, ".md")) === name,
  );
}
