import { basename, relative } from "node:path";
import { parsePipeline } from "@lanebook/document";
import { originOf } from "../../agents/generated.ts";
import { listAgents } from "../../agents/list.ts";
import { knownOption } from "../../checks/pipelines.ts";
import { listPipelines } from "../../project/list.ts";
import { isInside, leadsInside } from "../paths.ts";

/** One file of the library, whether or not Claude Code makes an agent of it. */
export interface AgentEntry {
  /** Relative to the project if the file is `editable`, and otherwise absolute. */
  path: string;
  editable: boolean;
  scope: "project" | "user";
  name: string;
  description?: string;
  model?: string;
  /** It is as `sync` wrote it. */
  generated?: boolean;
  /** Why Claude Code does not use it. */
  unused?: string;
  /** Of an agent that is not editable, and which the file routes therefore do not serve. */
  source?: string;
}

export interface AgentUse {
  file: string;
  cells: string[];
}

export function agentEntries(project: string): AgentEntry[] {
  const { agents, shadowed, skipped } = listAgents(project);
  const place = (file: { path: string; scope: AgentEntry["scope"] }) => {
    const editable = file.scope === "project" && isInside(project, file.path) && leadsInside(project, file.path);
    return { path: editable ? relative(project, file.path) : file.path, editable, scope: file.scope };
  };
  const used = new Map(agents.map((agent) => [agent.name, agent]));
  const sound = [...agents, ...shadowed].map((agent): AgentEntry => {
    const { name, description, model, source } = agent;
    const [where, winner = agent] = [place(agent), used.get(name)];
    return {
      ...where,
      name,
      description,
      model,
      generated: originOf(source) === "generated",
      unused: winner === agent ? undefined : `${place(winner).path} has the same name`,
      source: where.editable ? undefined : source,
    };
  });
  const broken = skipped.map((file) => ({
    ...place(file),
    name: file.name ?? basename(file.path, ".md"),
    unused: file.skipped,
  }));
  return [...sound, ...broken].sort((a, b) => a.name.localeCompare(b.name, "en"));
}

/** The cells that run as an agent, as far as that is known before a run. */
export async function usesOfAgent(project: string, name: string): Promise<AgentUse[]> {
  return (await listPipelines(project)).flatMap(({ path, source }) => {
    if (!source.includes(name)) return [];
    const { byId, frontmatter } = parsePipeline(source);
    const defaults = [...frontmatter.inputs].flatMap(([input, { default: value }]) => (value ? [[input, value]] : []));
    const values = Object.fromEntries([...defaults, ...frontmatter.variables]);
    const cells = [...byId.values()].filter(
      (cell) => cell.kind === "ai" && knownOption(cell, "agent", values) === name,
    );
    return cells.length > 0 ? { file: path, cells: cells.map(({ id }) => id) } : [];
  });
}
