import type { HookRequest } from "@lanebook/engine";

/** Claude Code runs `grep -r` without asking, and no rule about a file keeps that out of it. */
export const SEARCH_HOOKS = { PostToolUse: [{ matcher: "Bash", hookCallbackIds: ["withhold"] }] };

/**
 * The answer to that hook. Only lines that may come from `.env` are masked: a secret can be a common word, and Claude
 * would write the stars back into any other file that it saw them in.
 */
export function withhold({ input }: HookRequest, names: string[], mask: (text: string) => string): object {
  const response = input.tool_response;
  const signs = [".env", ...names];
  const stdout = response?.stdout
    ?.split("\n")
    .map((line) => (signs.some((sign) => line.includes(sign)) ? mask(line) : line))
    .join("\n");
  if (stdout === response?.stdout) return {};
  return { hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput: { ...response, stdout } } };
}
