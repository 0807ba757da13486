import type { ModelUsage, Progress, Usage } from "@lanebook/engine";
import type { AttemptContext } from "../runners/runner.ts";

// An attempt goes on spending on its worker while Lanebook is away. If its cell is edited meanwhile, nothing reattaches
// to it, so what it never reported is counted with the attempt that replaces it.

export const NO_USAGE: Usage = { costUsd: 0, models: {} };

function combine(a: Usage, b: Usage, sign: 1 | -1): Usage {
  const sum = (x = 0, y = 0): number => x + sign * y;
  const models = { ...a.models };
  for (const [model, theirs] of Object.entries(b.models)) {
    const ours: Partial<ModelUsage> = models[model] ?? {};
    models[model] = {
      costUsd: theirs.costUsd === undefined ? undefined : sum(ours.costUsd, theirs.costUsd),
      inputTokens: sum(ours.inputTokens, theirs.inputTokens),
      outputTokens: sum(ours.outputTokens, theirs.outputTokens),
      cacheReadTokens: sum(ours.cacheReadTokens, theirs.cacheReadTokens),
      cacheWriteTokens: sum(ours.cacheWriteTokens, theirs.cacheWriteTokens),
    };
  }
  return { ...a, costUsd: sum(a.costUsd, b.costUsd), guessedUsd: sum(a.guessedUsd, b.guessedUsd) || undefined, models };
}

export const arrearsOf = (spent: Usage, counted = NO_USAGE): Usage => combine(spent, counted, -1);

export function withArrears(progress: Progress, arrears: Usage | undefined): Progress {
  return arrears && progress.type === "usage" ? { ...progress, usage: combine(progress.usage, arrears, 1) } : progress;
}

/** Reports the arrears at once, and again in each later report, since that replaces the last. */
export function owing(context: AttemptContext, arrears: Usage | undefined): AttemptContext {
  if (!arrears) return context;
  context.emit({ type: "usage", usage: arrears });
  return { ...context, emit: (progress) => context.emit(withArrears(progress, arrears)) };
}
