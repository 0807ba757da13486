import type { WorkflowGraph } from "../graph/model.ts";
import type { Conversation } from "./matching.ts";
import { numberIn, objectIn, type Row, type Usage } from "./rows.ts";
import { turnId } from "./turns.ts";

/** In input tokens. These ratios hold across Claude's models, so a model's total can be shared out with no price list. */
function weightOf({ input, output, cacheRead, cacheWrite }: Usage): number {
  return input + 5 * output + 0.1 * cacheRead + 1.25 * cacheWrite;
}

/** Gives each turn its tokens and, if the session recorded what each model cost, its share of that. */
export function addUsage({ nodes }: WorkflowGraph, conversations: Conversation[], mainRows: Row[]): void {
  // Each block of a message is a row that repeats the message's usage, and the last has the final count.
  const byMessage = new Map<string, { turn: string; usage: Usage }>();
  for (const { id, rows } of conversations) {
    for (const { type, message, usage } of rows) {
      const turn = turnId("", id, message);
      // A subagent that forks a conversation has its messages again. Only ids that the API gave are unique everywhere.
      const name = message.startsWith("msg_") && message.length > 20 ? message : turn;
      if (type === "assistant" && usage && (byMessage.get(name)?.turn ?? turn) === turn)
        byMessage.set(name, { turn, usage });
    }
  }
  const weights = new Map<string, number>();
  for (const { usage } of byMessage.values())
    weights.set(usage.model, (weights.get(usage.model) ?? 0) + weightOf(usage));
  const totals = objectIn(mainRows.findLast(({ type }) => type === "cost-state")?.raw.modelUsage);
  const byTurn = new Map([...byMessage.values()].map(({ turn, usage }) => [turn, usage]));

  for (const node of nodes) {
    const usage = byTurn.get(node.id);
    if (!usage) continue;
    node.tokens = { input: usage.input + usage.cacheRead + usage.cacheWrite, output: usage.output };
    const totalUsd = numberIn(objectIn(totals[usage.model]).costUSD);
    if (totalUsd > 0) node.costUsd = (totalUsd * weightOf(usage)) / (weights.get(usage.model) || 1);
  }
}
