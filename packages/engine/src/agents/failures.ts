import type { Outcome } from "../run/task.ts";
import type { ResultMessage } from "./messages.ts";
import type { StreamReader } from "./reader.ts";

export const failure = (code: string, message: string): Outcome => ({ status: "failed", reason: { code, message } });

/** A failure that another attempt would only pay for again. */
export const finalFailure = (code: string, message: string): Outcome => ({ ...failure(code, message), final: true });

export const BAD_KEY = finalFailure(
  "bad-key",
  "the API refused Claude Code's credentials (401); check ANTHROPIC_API_KEY, or run `claude auth login`",
);

export const OVER_BUDGET = finalFailure("over-budget", "reached its budget");

export const USAGE_LIMIT = /usage limit|(hit|reached) your [\w -]*limit|out of (extra )?usage/i;

export const parkedAtLimit = (said: string): Outcome => ({
  status: "parked",
  reason: { code: "usage-limit", message: `a usage limit was reached: ${said}` },
});

/** The CLI calls it a success when one of the user's hooks ends the work, even before the model has seen the prompt. */
export function stoppedByHook({ prompt_ending, terminal_reason, result = "" }: ResultMessage): Outcome | undefined {
  if (prompt_ending?.kind.endsWith("_by_hook")) {
    const [said] = result.split("\nOriginal prompt:");
    return finalFailure("hook", `a hook of Claude Code refused the prompt: ${said?.trim().replaceAll("\n", " ")}`);
  }
  if (terminal_reason !== "hook_stopped") return undefined;
  return finalFailure("hook", "a hook of Claude Code stopped it before it had finished");
}

/** Why a turn ended in an error, and what to do. A result's `subtype` says "success" for most causes. */
export function explainError(result: ResultMessage, { errorKind, limitReached }: StreamReader): Outcome {
  // Unless the CLI wrote it, `result` is the model's own last word, which may be about anything.
  const errors = errorKind && result.result ? undefined : result.errors?.join("; ");
  const said = (errors || result.result || result.subtype).replace(/^API Error: |\.$/g, "");
  switch (result.subtype) {
    case "error_max_budget_usd":
      return OVER_BUDGET;
    case "error_max_turns":
      return failure("max-turns", "reached its limit of turns before it had finished; raise max-turns");
    case "error_max_structured_output_retries":
      return failure("schema", `the answer does not fit the schema: ${said}`);
  }
  if (result.startup_failure_reason === "resume_target_not_found") {
    return finalFailure(
      "no-conversation",
      "Claude Code no longer has the conversation to continue; run that cell again, with --no-cache if it is cached",
    );
  }
  if (limitReached || USAGE_LIMIT.test(said)) return parkedAtLimit(said);
  if (result.stop_reason === "refusal") return finalFailure("refused", `the model refused the request: ${said}`);
  if (/^prompt is too long/i.test(said)) {
    return finalFailure(
      "prompt-too-long",
      "the prompt is too long for the model; give Claude a large value by its .file",
    );
  }
  if (result.api_error_status === 401) return BAD_KEY;
  if (result.api_error === "no_credential") {
    return finalFailure(
      "signed-out",
      "Claude Code is not logged in; run `claude auth login`, or set ANTHROPIC_API_KEY",
    );
  }
  switch (errorKind) {
    case "authentication_failed":
      return finalFailure("bad-key", `Claude Code could not authenticate: ${said}; run \`claude auth login\``);
    case "billing_error":
      return finalFailure("no-credit", `the account cannot pay: ${said}; add credit, then resume`);
    case "model_not_found":
      return finalFailure("unknown-model", `${said}; check model=`);
    case "max_output_tokens":
      return failure("max-tokens", "the answer did not fit in the limit on output tokens; raise max-tokens");
    default:
      return errorKind
        ? failure("api-error", `the API failed: ${said}`)
        : failure("claude-error", `Claude Code failed: ${said}`);
  }
}
