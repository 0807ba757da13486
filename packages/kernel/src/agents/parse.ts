import { optionOf, type Options } from "@lanebook/document";
import { parseDocument } from "yaml";

export interface AgentDefinition extends Pick<Options, "model" | "tools" | "effort" | "max-turns" | "permissions"> {
  name: string;
  description: string;
  /** The body, which replaces Claude Code's system prompt. */
  prompt: string;
  warnings: string[];
}

/** A file that Claude Code passes over without a word. `name` is the one that it seems meant to have. */
export interface SkippedAgent {
  skipped: string;
  name?: string;
}

const FRONTMATTER = /^---[ \t]*\n([\s\S]*?)^---[ \t]*$\n?/m;

function readYaml(text: string): { fields: Record<string, unknown> } | { error: string } {
  try {
    const document = parseDocument(text, { uniqueKeys: false, logLevel: "silent" });
    const [error] = document.errors;
    if (!error) return { fields: Object(document.toJS()) };
    return { error: `line ${(error.linePos?.[0].line ?? 0) + 1} is not valid YAML` };
  } catch {
    return { error: "it is not valid YAML" };
  }
}

/** Claude Code gives frontmatter a second chance, with its bare values quoted and its tabs turned into spaces. */
function repair(frontmatter: string): string {
  return frontmatter
    .replaceAll(/^\t+/gm, (tabs) => "  ".repeat(tabs.length))
    .replaceAll(/^([\w-]+):[ \t]+(.+)$/gm, (line, key: string, value: string) => {
      const stands = /^(".*"|'.*'|[|>][+-]?)\s*$/.test(value) || !("error" in readYaml(line));
      return stands || !/[{}[\]*&#!|>%@`]|: /.test(value) ? line : `${key}: ${JSON.stringify(value.trim())}`;
    });
}

/** Reads an agent file as Claude Code does, which is more leniently than YAML allows. */
export function parseAgent(source: string): AgentDefinition | SkippedAgent {
  const text = source.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const match = FRONTMATTER.exec(text);
  const [whole = "", frontmatter = ""] = match ?? [];
  const skip = (skipped: string): SkippedAgent => ({
    skipped,
    name: /^name:[ \t]*["']?(.*?)["']?[ \t]*$/m.exec(frontmatter)?.[1] || undefined,
  });
  if (!match) return skip("it has no frontmatter between two --- lines");
  if (match.index > 0) return skip("its frontmatter does not start on the first line");

  const strict = readYaml(frontmatter);
  const read = "error" in strict ? readYaml(repair(frontmatter)) : strict;
  if ("error" in read) return skip(`in its frontmatter, ${read.error}`);
  const { name, description, model, tools, effort, maxTurns, permissionMode } = read.fields;
  if (typeof name !== "string" || name === "") return skip("its frontmatter has no name as text");
  if (name.includes(":")) return skip("its name holds a colon, which only a plugin's agents may have");
  if (typeof description !== "string" || description === "") return skip("its frontmatter has no description as text");

  const warnings =
    "error" in strict ? [`in its frontmatter, ${strict.error}; Claude Code reads it, but other tools may not`] : [];
  const checked = <Value>(key: string, value: unknown, valid: boolean): Value | undefined => {
    if (valid) return value as Value;
    if (value !== undefined && value !== null) warnings.push(`${key}: ${JSON.stringify(value)} is ignored`);
    return undefined;
  };
  const mode = permissionMode === "manual" ? "default" : permissionMode;
  return {
    name,
    // Claude Code writes its own agents' line breaks this way, and reads them back in any kind of value.
    description: description.replaceAll("\\n", "\n"),
    model: checked("model", model, typeof model === "string"),
    tools: toolNames(tools),
    effort: checked("effort", effort, isChoice("effort", effort)),
    "max-turns": checked("maxTurns", Number(maxTurns) || maxTurns, /^[1-9]\d*$/.test(String(maxTurns))),
    permissions: checked("permissionMode", mode, isChoice("permissions", mode)),
    prompt: text.slice(whole.length).trim(),
    warnings,
  };
}

function isChoice(option: "effort" | "permissions", value: unknown): boolean {
  return typeof value === "string" && (optionOf("ai", option)?.choices?.includes(value) ?? false);
}

function toolNames(tools: unknown): string[] | undefined {
  if (Array.isArray(tools)) return tools.map(String);
  return typeof tools === "string" ? (tools.match(/(?:[^\s,(]|\([^)]*\))+/g) ?? []) : undefined;
}
