import { type CliMessage, oneLine, StreamReader } from "@lanebook/engine";
import type { WorkflowGraph } from "../graph/model.ts";
import { type Conversation, findSpawns, promptOf, type Spawn } from "./matching.ts";
import { objectIn, readRows, type Row, stringIn, textIn } from "./rows.ts";
import { type TimedEvent, turnsOf } from "./turns.ts";
import { addUsage } from "./usage.ts";

/** The text of a Claude Code session's files. `meta` is a subagent's `.meta.json`. */
export interface Transcript {
  name: string;
  text: string;
  subagents: { id: string; text: string; meta?: string }[];
}

export interface TranscriptSource {
  transcript: Transcript;
}

export function graphOfTranscript({ transcript: { name, text, subagents } }: TranscriptSource): WorkflowGraph {
  const warnings: string[] = [];
  const rows = readRows(text, name, warnings);
  const drawn = (events: TimedEvent[]): WorkflowGraph => {
    const graph = turnsOf(events, { prefix: "", unfinished: "interrupted" });
    if (graph.nodes.length === 0) warnings.push(`${name} holds no reply of Claude's`);
    return { ...graph, warnings };
  };
  if (rows.some(({ type, raw }) => type === "system" && raw.subtype === "init"))
    return drawn(streamEvents(rows, name, warnings));

  const files = subagents.map(({ id, text: own, meta = "" }) => ({
    id,
    rows: readRows(own, `agent-${id}.jsonl`, warnings),
    meta: readRows(meta.replaceAll("\n", " "), `agent-${id}.meta.json`, warnings)[0]?.raw ?? {},
  }));
  const conversations = [...splitSidechains(rows), ...files].filter(isWork);
  const spawns = findSpawns(conversations);
  const events = [...conversations.flatMap(conversationEvents), ...spawnEvents(conversations, spawns)];
  // Within one millisecond, a call comes before the start of its subagent, and an end before the turn that hears of it.
  const graph = drawn(events.toSorted((a, b) => a.at - b.at || (a.tie ?? 0) - (b.tie ?? 0)));
  addUsage(graph, conversations, rows);
  return graph;
}

/** The saved standard output of `claude -p --output-format stream-json`, read as a live cell reads it. */
function streamEvents(rows: Row[], name: string, warnings: string[]): TimedEvent[] {
  const reader = new StreamReader();
  let unread = 0;
  const events = rows.flatMap(({ raw, at }, index) => {
    try {
      const reports = reader.read(raw as unknown as CliMessage);
      const read = reports.flatMap((report) => (report.type === "agent" ? { ...report.event, at: at || index } : []));
      // The reader trusts the CLI, and this is only a file.
      if (read.every(isSound)) return read;
    } catch {
      // Counted below.
    }
    unread++;
    return [];
  });
  if (unread > 0) warnings.push(`${name}: ${unread} of its lines are not as Claude Code writes them, and are left out`);
  return events;
}

const TEXT_FIELDS = new Set(["id", "agent", "message", "text", "tool", "description", "agentType", "summary"]);

function isSound(event: TimedEvent): boolean {
  const isText = ([name, value]: [string, unknown]): boolean =>
    !TEXT_FIELDS.has(name) || typeof value === "string" || (name === "agent" && value === undefined);
  const knownEnd = event.type !== "subagent-ended" || ["completed", "failed", "stopped"].includes(event.status);
  return knownEnd && Object.entries(event).every(isText);
}

/** Old versions wrote subagents into the main file. A file of one subagent alone is drawn as the main lane. */
function splitSidechains(rows: Row[]): Conversation[] {
  if (!rows.some(({ sidechain, type }) => !sidechain && (type === "user" || type === "assistant")))
    return [{ rows, meta: {} }];
  const roots = new Map<string, string>();
  const byAgent = Map.groupBy(rows, ({ sidechain, agent, uuid, parentUuid }) => {
    if (!sidechain) return undefined;
    const root = agent || (roots.get(parentUuid) ?? uuid);
    roots.set(uuid, root);
    return root;
  });
  return [...byAgent].map(([id, own]) => ({ id, rows: own, meta: {} }));
}

/** Claude Code also keeps files for warming its cache and for compacting, which nobody asked for. */
function isWork(conversation: Conversation): boolean {
  const { id, rows } = conversation;
  return id === undefined || (rows.length > 0 && !id.startsWith("acompact") && promptOf(conversation) !== "Warmup");
}

type Ordered = TimedEvent & { tie?: number };

function conversationEvents({ id: agent, rows }: Conversation): Ordered[] {
  return rows.flatMap(({ type, blocks, at, message }): Ordered[] => {
    const events = blocks.flatMap((block): Ordered[] => {
      if (block.type === "result")
        return [{ type: "tool-result", agent, id: block.id, text: "", isError: block.isError, at }];
      if (type === "user" && agent === undefined) return [{ type: "session", id: "", model: "", version: "", at }];
      if (type !== "assistant") return [];
      if (block.type === "text") return [{ type: "text", agent, message, text: block.text, at }];
      return [{ type: "tool-call", agent, message, id: block.id, tool: block.tool, input: block.input, at }];
    });
    // A reply that only thinks still took its time and its tokens.
    return type === "assistant" && events.length === 0 ? [{ type: "text", agent, message, text: "", at }] : events;
  });
}

/** When each background subagent's report reached an agent, by its id and by its call's. */
function notificationsIn(conversations: Conversation[]): Map<string, { at: number; status: string }> {
  const found = new Map<string, { at: number; status: string }>();
  for (const { type, blocks, at } of conversations.flatMap(({ rows }) => rows)) {
    if (type !== "user" && type !== "attachment") continue;
    for (const notice of textIn(blocks).split("<task-notification>").slice(1)) {
      const field = (tag: string): string => new RegExp(`<${tag}>([^<]*)<`).exec(notice)?.[1] ?? "";
      for (const id of [field("task-id"), field("tool-use-id")]) found.set(id, { at, status: field("status") });
    }
  }
  found.delete("");
  return found;
}

function spawnEvents(conversations: Conversation[], spawns: Spawn[]): Ordered[] {
  const notifications = notificationsIn(conversations);
  const unclaimed = new Map(
    conversations.flatMap((conversation) => (conversation.id === undefined ? [] : [[conversation.id, conversation]])),
  );
  const events = spawns.flatMap(({ call, caller, at, input, result, agent, inferred }): Ordered[] => {
    // A call that was refused started nothing.
    if (agent === undefined && result?.isError) return [];
    const id = agent ?? call;
    const own = unclaimed.get(id);
    unclaimed.delete(id);
    const agentType = stringIn(input.subagent_type) || stringIn(objectIn(own?.meta).agentType) || "subagent";
    const background = result?.isReceipt ?? false;
    const started: Ordered = {
      type: "subagent-started",
      id,
      call,
      agent: caller.id,
      agentType,
      description: stringIn(input.description),
      background,
      inferred,
      at,
      tie: 1,
    };
    const report = background
      ? (notifications.get(id) ?? notifications.get(call))
      : result && { at: result.at, status: result.isError ? "failed" : "completed" };
    if (!report) return [started];
    const status = report.status === "completed" || report.status === "failed" ? report.status : "stopped";
    const summary = background ? "" : (result?.text.slice(0, 2000) ?? "");
    return [
      started,
      { type: "subagent-ended", id, status, summary, at: Math.max(at, report.at), tie: report.at > at ? -1 : 2 },
    ];
  });
  for (const [id, orphan] of unclaimed) {
    const description = stringIn(orphan.meta.description) || oneLine(promptOf(orphan).replaceAll(/<[^<>]*>/g, " "));
    const [at, endedAt] = [orphan.rows[0]?.at ?? 0, orphan.rows.at(-1)?.at ?? 0];
    events.push({
      type: "subagent-started",
      id,
      call: "",
      agentType: "subagent",
      description,
      background: false,
      at,
      tie: -1,
    });
    events.push({ type: "subagent-ended", id, status: "completed", summary: "", at: endedAt, tie: 2 });
  }
  return events;
}
