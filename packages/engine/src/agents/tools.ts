import type { ToolRequest } from "./messages.ts";

/** The input that says most about a call, in order of preference. */
const SUBJECTS = ["command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description", "path"];

export const EDIT_TOOLS = new Set(["Write", "Edit", "NotebookEdit"]);

const READING_TOOLS = new Set(["Read", "Grep", "Glob", "WebFetch", "WebSearch", "ToolSearch", "AskUserQuestion"]);

export const onlyReads = (tools: string[] | undefined): boolean =>
  tools?.every((tool) => READING_TOOLS.has(tool)) ?? false;

/** Whether a call may change something by itself. A subagent's own calls are seen one by one. */
export const isActing = (tool: string): boolean =>
  !READING_TOOLS.has(tool) && tool !== "Agent" && tool !== "StructuredOutput";

/** What a tool call is about, whole: its command, its file or its pattern. */
export function toolSubject(input: unknown): string {
  const fields: Record<string, unknown> = Object(input);
  const subject = SUBJECTS.map((name) => fields[name]).find((value) => typeof value === "string");
  return subject ?? (Object.keys(fields).length > 0 ? JSON.stringify(input) : "");
}

const LOOKING = /^\s*(cat|cd|echo|find|grep|head|ls|pwd|rg|sleep|tail|wc|which|git (diff|log|show|status))(\s|$)/;

/** A command of the kind that Claude Code runs without permission, as Claude does to look around after a denial. */
export function onlyLooks({ tool, input }: { tool: string; input: unknown }): boolean {
  if (tool !== "Bash") return false;
  const command = toolSubject(input).replaceAll(/'[^']*'|"[^"]*"|\d?>\s*(&\d|\/dev\/null)/g, "");
  return (
    !/>|\s-(exec|delete)\b/.test(command) &&
    command
      .trim()
      .split(/[;&|\n]+/)
      .every((part) => LOOKING.test(part))
  );
}

export const changesThings = (call: { tool: string; input: unknown }): boolean =>
  isActing(call.tool) && !onlyLooks(call);

export function oneLine(text: string, width = 160): string {
  const line = text.trim().replaceAll(/\s+/g, " ");
  return line.length > width ? `${line.slice(0, width - 1).replace(/[\uD800-\uDBFF]$/, "")}…` : line;
}

export type ToolUse = Pick<ToolRequest, "tool_name" | "permission_suggestions"> & { input: unknown };

/** The option that permits this call as well as those that the cell `allowed` already. */
export function allowOption({ tool_name, input, permission_suggestions }: ToolUse, allowed: string[] = []): string {
  const suggested = (permission_suggestions ?? [])
    .flatMap(({ rules }) => rules ?? [])
    .map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName));
  // Claude Code matches rules against the parts of a compound command, so the whole of one is no rule.
  const isSimple = tool_name === "Bash" && !/[;&|<>()$`]/.test(toolSubject(input));
  const plain = isSimple ? `Bash(${toolSubject(input)})` : tool_name;
  const narrow = suggested.length > 0 ? suggested : [plain];
  // No option can spell a command with a quote or a line break, and a bracket ends its rule early.
  const isHopeless = narrow.some((rule) => /["\n]|\).*\)/.test(rule)) || narrow.every((rule) => allowed.includes(rule));
  const rules = isHopeless ? [tool_name] : narrow;
  const list = [...new Set([...allowed, ...rules])].join(",");
  return /^[\w,-]+$/.test(list) ? `allow=${list}` : `allow="${list}"`;
}
