export interface ToolCall {
  name: string;
  input: unknown;
}

/** One response of the model. */
export interface Reply {
  /** A list is streamed piece by piece. */
  text?: string | string[];
  tools?: ToolCall[];
  /** The structured answer, for a cell with `outputs`, `schema` or `critiques`. */
  output?: unknown;
  /** Answers with an HTTP error instead: always, or the first `times` times. */
  error?: { status: number; type?: string; message?: string; headers?: Record<string, string>; times?: number };
  /** After the text, waits for this many milliseconds, for the promise, or until the caller hangs up. */
  hold?: number | Promise<unknown> | "forever";
  /** Cuts the connection after the text. */
  drop?: boolean;
  /** 1,000 in and 200 out unless given: $0.008 on opus, $0.004 on sonnet. */
  tokens?: { input?: number; output?: number };
  stopReason?: string;
}

export interface ModelRequest {
  /** The script's key that it matched. */
  key?: string;
  prompt: string;
  /** How many responses this prompt has had in this conversation. */
  step: number;
  /** The results of the previous response's tool calls. */
  toolResults: string[];
  subagent: boolean;
  body: any;
}

type Step = string | Reply | ((request: ModelRequest) => string | Reply | Promise<string | Reply>);

/**
 * Text that a prompt contains, to the responses that it gets, in order. The latest prompt with any key decides, by
 * its first, and `""` matches any. Past the end of a list, and without a match, the model says "Done."
 */
export type Script = Record<string, Step | Step[]>;

export const tool = (name: string, input: unknown): ToolCall => ({ name, input });

export const bash = (command: string): ToolCall => tool("Bash", { command });

export const writeFile = (path: string, content: string): ToolCall => tool("Write", { file_path: path, content });

/** The subagent's own responses are scripted under its `prompt`. */
export const subagent = (description: string, prompt: string, { background = false } = {}): ToolCall =>
  tool("Agent", { description, prompt, subagent_type: "general-purpose", run_in_background: background });

const blocksOf = (content: any): any[] => (typeof content === "string" ? [{ type: "text", text: content }] : content);

const textOf = (content: any): string =>
  blocksOf(content ?? [])
    .filter(({ type, text }) => type === "text" && !/^\s*<system-reminder>|<task-notification>/.test(text))
    .map(({ text }) => text)
    .join("\n");

/** Places a request by its conversation alone, since parallel agents' requests arrive in any order. */
export function placeRequest(script: Script, body: any, subagent: boolean): ModelRequest {
  const messages: any[] = body.messages;
  const prompts = messages.map(({ role, content }) => (role === "user" ? textOf(content) : ""));
  const keyOf = (prompt: string) => Object.keys(script).find((key) => prompt !== "" && prompt.includes(key));
  const matched = prompts.findLastIndex((prompt) => keyOf(prompt) !== undefined);
  const at = matched >= 0 ? matched : prompts.findLastIndex(Boolean);
  const prompt = prompts[at] ?? "";
  return {
    key: keyOf(prompt),
    prompt,
    step: messages.slice(at).filter(({ role }) => role === "assistant").length,
    toolResults: blocksOf(messages.findLast(({ role }) => role === "user").content)
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => textOf(content)),
    subagent,
    body,
  };
}

export async function replyTo(script: Script, request: ModelRequest): Promise<Reply> {
  const steps = request.key === undefined ? [] : [script[request.key]!].flat();
  const step = steps[request.step] ?? "Done.";
  const reply = typeof step === "function" ? await step(request) : step;
  return typeof reply === "string" ? { text: reply } : reply;
}
