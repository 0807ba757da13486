import type { Attempt } from "@lanebook/engine";
import type { GraphNode, Tokens, WorkflowGraph } from "../graph/model.ts";
import type { Conversation } from "./matching.ts";
import { numberIn, objectIn, readRows, type Row, type Usage } from "./rows.ts";
import { turnId } from "./turns.ts";

/** What each reply of a run's subagents used, by subagent and message. Only Claude Code's transcripts tell. */
export type SubagentUsage = Record<string, Record<string, Usage>>;

/** In input tokens. These ratios hold across Claude's models, so a model's total can be shared out with no price list. */
function weightOf({ input, output, cacheRead, cacheWrite }: Omit<Usage, "model">): number {
  return input + 5 * output + 0.1 * cacheRead + 1.25 * cacheWrite;
}

function tokensOf({ input, output, cacheRead, cacheWrite }: Usage): Tokens {
  return { input: input + cacheRead + cacheWrite, output };
}

/** Totals name a model as it was asked for, such as `claude-opus-5-6[1m]`, and replies as the API does. */
const bareName = (model: string): string => model.replace(/\[.*\]$/, "");

/** Each block of a message is a row that repeats the message's usage, and the last has the final count. */
function usageByMessage(rows: Row[]): Map<string, Usage> {
  return new Map(rows.flatMap(({ type, message, usage }) => (type === "assistant" && usage ? [[message, usage]] : [])));
}

/** `text` is a subagent's transcript. */
export function usageOfReplies(text: string): Record<string, Usage> {
  return Object.fromEntries(usageByMessage(readRows(text, "", [])));
}

interface Total {
  model: string;
  /** Absent where the model's price is not known. */
  costUsd?: number;
  weight: number;
}

/** Gives each turn its tokens, and its share of what its model cost. No more than that is ever shared out. */
function share(turns: [GraphNode, Usage][], totals: Total[]): void {
  const weights = new Map<string, number>();
  for (const [, usage] of turns) weights.set(usage.model, (weights.get(usage.model) ?? 0) + weightOf(usage));
  for (const [node, usage] of turns) {
    node.tokens = tokensOf(usage);
    if (totals.length === 0 || weightOf(usage) === 0) continue;
    const own = totals.filter(({ model }) => bareName(model) === usage.model);
    const weight = own.reduce((sum, total) => sum + total.weight, 0);
    const usd = own.reduce((sum, { costUsd = NaN }) => sum + costUsd, 0);
    // A total that covers fewer tokens than the replies was taken before the last of them.
    if (usd > 0 && weight * 1.000001 >= (weights.get(usage.model) ?? 0))
      node.costUsd = (usd * weightOf(usage)) / weight;
    else node.costIncomplete = true;
  }
}

/** For a transcript, whose last `cost-state` row has the totals, if it has one. */
export function addUsage({ nodes }: WorkflowGraph, conversations: Conversation[], mainRows: Row[]): void {
  const [byTurn, seen] = [new Map<string, Usage>(), new Set<string>()];
  for (const { id, rows } of conversations) {
    for (const [message, usage] of usageByMessage(rows)) {
      if (!seen.has(message)) byTurn.set(turnId("", id, message), usage);
      // A subagent that forks a conversation has its messages again. Only ids that the API gave are unique everywhere.
      if (message.startsWith("msg_") && message.length > 20) seen.add(message);
    }
  }
  const state = objectIn(mainRows.findLast(({ type }) => type === "cost-state")?.raw);
  const totals = Object.entries(objectIn(state.modelUsage)).map(([model, recorded]): Total => {
    const counts = objectIn(recorded);
    const weight = weightOf({
      input: numberIn(counts.inputTokens),
      output: numberIn(counts.outputTokens),
      cacheRead: numberIn(counts.cacheReadInputTokens),
      cacheWrite: numberIn(counts.cacheCreationInputTokens),
    });
    // It does not say whose price it guessed.
    return { model, weight, costUsd: state.hasUnknownModelCost === true ? undefined : numberIn(counts.costUSD) };
  });
  share(
    nodes.flatMap((node) => {
      const usage = byTurn.get(node.id);
      return usage ? [[node, usage]] : [];
    }),
    totals,
  );
}

/** For the subagents of an AI cell's attempts that have ended. `nodes` are the cell's turns, whose ids have `prefix`. */
export function addSubagentUsage(nodes: GraphNode[], prefix: string, attempts: Attempt[], known: SubagentUsage): void {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  for (const { activity, usage: spent, endedAt } of attempts) {
    if (endedAt === undefined) continue;
    const turns = new Map<GraphNode, Usage>();
    for (const event of activity) {
      if ((event.type !== "text" && event.type !== "tool-call") || event.agent === undefined) continue;
      const [node, usage] = [byId.get(turnId(prefix, event.agent, event.message)), known[event.agent]?.[event.message]];
      if (node && usage) turns.set(node, usage);
      if (node && !(usage && spent?.costUsd)) node.costIncomplete = true;
    }
    const totals = Object.entries(spent?.models ?? {}).map(([model, used]): Total => {
      const { costUsd, inputTokens: input, outputTokens: output, cacheReadTokens, cacheWriteTokens } = used;
      const weight = weightOf({ input, output, cacheRead: cacheReadTokens, cacheWrite: cacheWriteTokens });
      return { model, costUsd, weight };
    });
    share([...turns], totals);
  }
}
