import type { ModelUsage, Usage } from "./events.ts";
import type { CliModelUsage } from "./messages.ts";

interface Totals {
  usd: number;
  models: Record<string, CliModelUsage>;
}

/** Removes the noise that sums and differences of floats leave. */
const dollars = (usd: number): number => Math.max(0, Math.round(usd * 1e9) / 1e9);

/** One attempt's spend, from the CLI's running totals for a conversation that may be older than the attempt. */
export class Meter {
  #before: Totals;
  #now: Totals;

  constructor(earlierUsd: number) {
    this.#before = this.#now = { usd: earlierUsd, models: {} };
  }

  /** The whole conversation's. */
  get totalUsd(): number {
    return this.#now.usd;
  }

  startAt(totals: Totals): void {
    this.#before = this.#now = totals;
  }

  /** Whether it has risen. A `result` can carry an older total than one already seen. */
  record(totals: Totals): boolean {
    if (totals.usd <= this.#now.usd) return false;
    this.#now = totals;
    return true;
  }

  usage(): Usage {
    const models: Record<string, ModelUsage> = {};
    let guessedUsd = 0;
    for (const [model, now] of Object.entries(this.#now.models)) {
      const before = this.#before.models[model];
      const since = (field: Exclude<keyof CliModelUsage, "costBasis">): number => now[field] - (before?.[field] ?? 0);
      if (since("costUSD") <= 0 && since("outputTokens") <= 0) continue;
      const priced = now.costBasis !== "unknown";
      if (!priced) guessedUsd += since("costUSD");
      models[model] = {
        ...(priced && { costUsd: dollars(since("costUSD")) }),
        inputTokens: since("inputTokens"),
        outputTokens: since("outputTokens"),
        cacheReadTokens: since("cacheReadInputTokens"),
        cacheWriteTokens: since("cacheCreationInputTokens"),
      };
    }
    const costUsd = dollars(this.#now.usd - this.#before.usd - guessedUsd);
    return { costUsd, models, ...(guessedUsd > 0 && { incomplete: true, guessedUsd: dollars(guessedUsd) }) };
  }
}
