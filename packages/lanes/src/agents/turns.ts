import { type AgentEvent, type CellStatus, formatDuration, oneLine, toolSubject } from "@lanebook/engine";
import { type GraphEdge, type GraphNode, type Lane, MAIN_LANE, type Span, type WorkflowGraph } from "../graph/model.ts";
import { spendOf } from "../graph/totals.ts";

/** `inferred` marks a subagent that was matched to its call without ids. */
export type TimedEvent = AgentEvent & { at: number; inferred?: boolean };

export const SPAWNING_TOOLS = new Set(["Agent", "Task"]);
const TEXT_LENGTH = 2000;
const ENDINGS = { completed: "succeeded", failed: "failed", stopped: "cancelled" } as const;

type Turn = GraphNode & { spans: [Span] };

interface Thread {
  lane: Lane;
  turns: Turn[];
  /** When it was last given something to answer. */
  promptedAt?: number;
  origin?: { turn: Turn | undefined; spawner: Thread; inferred?: boolean; agentType: string };
  /** Subagents that have ended, and that its next turn is the first to hear of. */
  reports: Thread[];
  ended?: { status: CellStatus; at: number; summary: string };
}

/** A subagent that a file calls `main` must not become the main lane, and so its own parent. */
function laneId(prefix: string, agent: string | undefined): string {
  return prefix + (agent === MAIN_LANE ? `agent-${agent}` : (agent ?? MAIN_LANE));
}

export function turnId(prefix: string, agent: string | undefined, message: string): string {
  return `${laneId(prefix, agent)}:${message}`;
}

/**
 * A lane for each agent and a node for each of its turns. A live stream and a saved transcript both come to these
 * events first, which is why they draw the same. `unfinished` is the status of an agent that is not seen to end.
 */
export function turnsOf(
  events: TimedEvent[],
  { prefix, unfinished }: { prefix: string; unfinished: CellStatus },
): WorkflowGraph {
  const main: Thread = { lane: { id: MAIN_LANE, title: MAIN_LANE }, turns: [], reports: [] };
  const threads = new Map<string | undefined, Thread>([[undefined, main]]);
  const turns = new Map<string, Turn>();
  const calls = new Map<string, { turn: Turn; tool: string }>();
  const receivers = new Map<Thread, Turn>();

  const threadOf = (agent: string | undefined): Thread => {
    const thread = threads.get(agent) ?? {
      lane: { id: laneId(prefix, agent), title: agent ?? "", parent: MAIN_LANE },
      turns: [],
      reports: [],
    };
    threads.set(agent, thread);
    return thread;
  };
  const turnOf = ({ agent, message, at }: { agent?: string; message: string; at: number }): Turn => {
    const id = turnId(prefix, agent, message);
    const thread = threadOf(agent);
    let turn = turns.get(id);
    if (!turn) {
      const span: Span = { kind: "work", status: "succeeded", startedAt: Math.min(at, thread.promptedAt ?? at) };
      turns.set(id, (turn = { id, lane: thread.lane.id, kind: "turn", title: "", status: "succeeded", spans: [span] }));
      thread.turns.push(turn);
      for (const reporter of thread.reports.splice(0)) receivers.set(reporter, turn);
    }
    turn.spans[0].endedAt = thread.promptedAt = at;
    return turn;
  };

  for (const event of events) {
    switch (event.type) {
      case "session":
        main.promptedAt = event.at;
        break;
      case "text": {
        const turn = turnOf(event);
        turn.text = ((turn.text ?? "") + event.text).slice(0, TEXT_LENGTH);
        break;
      }
      case "text-discarded": {
        const turn = turns.get(turnId(prefix, undefined, event.message));
        if (turn) Object.assign(turn, { text: undefined, title: turn.title || "Connection dropped" });
        break;
      }
      case "tool-call": {
        const turn = turnOf(event);
        calls.set(event.id, { turn, tool: event.tool });
        turn.title ||= oneLine(`${event.tool} ${toolSubject(event.input)}`);
        break;
      }
      case "tool-result": {
        const call = calls.get(event.id);
        threadOf(event.agent).promptedAt = event.at;
        // While a subagent works, its caller only waits.
        if (call && !SPAWNING_TOOLS.has(call.tool)) call.turn.spans[0].endedAt = event.at;
        break;
      }
      case "subagent-started": {
        const spawner = threadOf(event.agent);
        const thread = threadOf(event.id);
        Object.assign(thread.lane, { title: event.description || event.agentType, parent: spawner.lane.id });
        thread.promptedAt = event.at;
        thread.origin = {
          turn: calls.get(event.call)?.turn,
          spawner,
          inferred: event.inferred,
          agentType: event.agentType,
        };
        break;
      }
      case "subagent-ended": {
        const thread = threadOf(event.id);
        thread.ended = { status: ENDINGS[event.status], at: event.at, summary: event.summary };
        // One that outlives its caller reports to the main agent, and so do those that the caller never heard of.
        const receiver = thread.origin && !thread.origin.spawner.ended ? thread.origin.spawner : main;
        if (thread.origin?.turn) receiver.reports.push(thread);
        receiver.promptedAt = event.at;
        main.reports.push(...thread.reports.splice(0).filter(({ ended }) => ended));
      }
    }
  }

  const edges: GraphEdge[] = [];
  for (const thread of threads.values()) {
    if (thread !== main) closeThread(thread, unfinished);
    const { turns: own, origin } = thread;
    const [first, last, receiver] = [own[0], own.at(-1), receivers.get(thread)];
    if (origin?.turn && first)
      edges.push({ from: origin.turn.id, to: first.id, kind: "spawn", inferred: origin.inferred });
    for (const [index, turn] of own.entries()) {
      turn.title ||= oneLine(turn.text ?? "") || "Thinking";
      const [{ startedAt, endedAt }] = turn.spans;
      if (endedAt !== undefined) turn.detail ??= formatDuration(endedAt - startedAt);
      const before = own[index - 1];
      if (before) edges.push({ from: before.id, to: turn.id, kind: "sequence" });
    }
    if (last && receiver) edges.push({ from: last.id, to: receiver.id, kind: "fan-in", inferred: origin?.inferred });
  }
  const all = [...threads.values()];
  return {
    lanes: all.map(({ lane }) => lane),
    nodes: all.flatMap((thread) => thread.turns),
    edges,
    repeats: [],
    warnings: [],
  };
}

/** A subagent is a lane from the moment it starts, and its last node tells how it ended. */
function closeThread({ turns, lane, ended, origin, promptedAt = 0 }: Thread, unfinished: CellStatus): void {
  const status = ended?.status ?? unfinished;
  if (turns.length === 0) {
    const span: Span = { kind: "work", status, startedAt: promptedAt, endedAt: ended?.at ?? promptedAt };
    turns.push({
      id: `${lane.id}:start`,
      lane: lane.id,
      kind: "subagent",
      title: lane.title,
      detail: origin?.agentType,
      text: ended?.summary,
      spans: [span],
    });
  }
  const last = turns.at(-1);
  if (!last) return;
  last.status = last.spans[0].status = status;
  if (status === "running") last.spans[0].endedAt = undefined;
}

/** One node for each subagent. `caller` is the node that stands for the main agent. */
export function subagentsOnly({ lanes, nodes }: WorkflowGraph, caller: string): WorkflowGraph {
  const byLane = Map.groupBy(nodes, ({ lane }) => lane);
  const agents = lanes.filter(({ id }) => id !== MAIN_LANE);
  const spawned = Map.groupBy(agents, ({ parent }) => parent);
  const below = (parent: string, depth: number): (Lane & { depth: number })[] =>
    (spawned.get(parent) ?? []).flatMap((lane) => [{ ...lane, depth }, ...below(lane.id, depth + 1)]);
  return {
    lanes,
    nodes: below(MAIN_LANE, 1).map(({ id, title, depth }): GraphNode => {
      const turns = byLane.get(id) ?? [];
      const last = turns.at(-1);
      const status = last?.status ?? "running";
      const span: Span = {
        kind: "work",
        status,
        startedAt: turns[0]?.spans?.[0]?.startedAt ?? 0,
        endedAt: last?.spans?.[0]?.endedAt,
      };
      const detail = span.endedAt === undefined ? last?.title : formatDuration(span.endedAt - span.startedAt);
      const spend = spendOf(turns);
      return {
        id,
        lane: id,
        kind: "subagent",
        depth,
        title,
        status,
        detail,
        text: last?.text,
        spans: [span],
        ...spend,
      };
    }),
    edges: agents.map(({ id, parent }) => ({
      from: parent === undefined || parent === MAIN_LANE ? caller : parent,
      to: id,
      kind: "spawn",
    })),
    repeats: [],
    warnings: [],
  };
}
