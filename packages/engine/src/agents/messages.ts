// The parts of Claude Code's stream-json output that we read. It has more, and gains more with each version.

export interface ContentBlock {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: string | ContentBlock[];
  is_error?: boolean;
}

export interface CliModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  costUSD: number;
  costBasis?: string;
}

export interface AssistantMessage {
  type: "assistant";
  message: { id: string; content: ContentBlock[] };
  agent_id?: string;
  /** The CLI wrote this message itself, about an error of this kind. */
  error?: string;
  /** It repeats the text of a response that was cut off. */
  aborted?: boolean;
}

export interface UserMessage {
  type: "user";
  message: { content: string | ContentBlock[] };
  agent_id?: string;
  tool_use_result?: { type?: string; originalFile?: string | null };
  tool_result_meta?: { id: string; refused_by?: string }[];
}

export interface StreamMessage {
  type: "stream_event";
  event: { type: string; message?: { id: string }; delta?: { text?: string; stop_reason?: string | null } };
  abandoned_blocks?: { from_block_index: number };
}

export interface TaskStarted {
  subtype: "task_started";
  task_id: string;
  tool_use_id: string;
  parent_task_id?: string;
  /** Absent for a background command. */
  subagent_type?: string;
  description: string;
  prompt?: string;
  is_backgrounded?: boolean;
}

export interface TaskEnded {
  subtype: "task_notification";
  task_id: string;
  status: "completed" | "failed" | "stopped";
  summary?: string;
}

export interface ApiRetry {
  subtype: "api_retry";
  attempt: number;
  max_retries: number;
  retry_delay_ms: number;
  error_status: number | null;
  error: string;
}

export type SystemMessage = { type: "system" } & (
  | {
      subtype: "init";
      session_id: string;
      model: string;
      claude_code_version: string;
      apiKeySource?: string;
      tools?: string[];
    }
  | { subtype: "session_state_changed"; state: string }
  | { subtype: "model_fallback"; original_model: string; fallback_model: string }
  | ApiRetry
  | TaskStarted
  | TaskEnded
);

export interface ResultMessage {
  type: "result";
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  stop_reason?: string | null;
  terminal_reason?: string;
  prompt_ending?: { kind: string };
  api_error?: string;
  api_error_status?: number | null;
  startup_failure_reason?: string;
  total_cost_usd: number;
  modelUsage?: Record<string, CliModelUsage>;
  permission_denials?: { tool_name: string; tool_use_id: string; tool_input: unknown }[];
}

export interface ToolRequest {
  subtype: "can_use_tool";
  tool_name: string;
  tool_use_id: string;
  input: Record<string, unknown>;
  agent_id?: string;
  decision_reason_type?: string;
  permission_suggestions?: { type: string; rules?: { toolName: string; ruleContent?: string }[] }[];
}

/** A call of a hook that we registered, after a command. */
export interface HookRequest {
  subtype: "hook_callback";
  input: { tool_response?: { stdout?: string } };
}

export interface ControlResponse {
  subtype: "success" | "error";
  request_id: string;
  response?: {
    session?: { total_cost_usd: number; model_usage: Record<string, CliModelUsage> };
    agents?: { name: string }[];
  };
}

export type CliMessage =
  | AssistantMessage
  | UserMessage
  | StreamMessage
  | SystemMessage
  | ResultMessage
  | { type: "rate_limit_event"; rate_limit_info: { status: string } }
  | { type: "control_request"; request_id: string; request: ToolRequest | HookRequest }
  | { type: "control_response"; response: ControlResponse };
