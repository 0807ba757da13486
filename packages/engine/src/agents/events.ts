/**
 * What an AI cell does, in our words. `agent` is the id of the subagent that it happened in, and is absent for the
 * main agent.
 */
export type AgentEvent =
  | { type: "session"; id: string; model: string; version: string }
  /** Appends to the agent's text in `message`. */
  | { type: "text"; agent?: string; message: string; text: string }
  /** The connection dropped, so the half-shown text of `message` is void. */
  | { type: "text-discarded"; message: string }
  /** Calls that share a `message` were made together. */
  | { type: "tool-call"; agent?: string; message: string; id: string; tool: string; input: unknown }
  | { type: "tool-result"; agent?: string; id: string; text: string; isError: boolean }
  | { type: "api-retry"; attempt: number; of: number; delayMs: number; error: string }
  | {
      type: "subagent-started";
      id: string;
      /** The tool call that spawned it, made by `agent`. */
      call: string;
      agent?: string;
      agentType: string;
      description: string;
      background: boolean;
    }
  | { type: "subagent-ended"; id: string; status: "completed" | "failed" | "stopped"; summary: string }
  | { type: "files-changed"; files: { path: string; added: number; removed: number }[]; diff: string };

export interface ModelUsage {
  /** Absent when the CLI does not know the model's price. */
  costUsd?: number;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

/** What one attempt has spent so far, by model. Each report replaces the last, and none includes an earlier attempt. */
export interface Usage {
  costUsd: number;
  /** More may have been spent than `costUsd`: a price is unknown, or the CLI ended before it reported. */
  incomplete?: boolean;
  /** The CLI's guess for the models whose price it does not know. It counts towards budgets, and is not in `costUsd`. */
  guessedUsd?: number;
  models: Record<string, ModelUsage>;
}
