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
  const plain = tool_name === "Bash" ? `Bash(${toolSubject(input)})` : tool_name;
  const narrow = suggested.length > 0 ? suggested : [plain];
  // No option can spell a command with a quote or a line break, so then only the whole tool can be allowed.
  const rules = narrow.some((rule) => /["\n]/.test(rule)) ? [tool_name] : narrow;
  const list = [...new Set([...allowed, ...rules])].join(",");
  return /^[\w,-]+$/.test(list) ? `allow=${list}` : `allow="${list}"`;
}
