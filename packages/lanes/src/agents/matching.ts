import { objectIn, type Row, stringIn, textIn } from "./rows.ts";
import { SPAWNING_TOOLS } from "./turns.ts";

/** One agent's part of a transcript. The main agent's has no `id`. */
export interface Conversation {
  id?: string;
  rows: Row[];
  meta: Record<string, unknown>;
}

/** An `Agent` or `Task` call, and the conversation that it started if that is known. */
export interface Spawn {
  call: string;
  caller: Conversation;
  at: number;
  input: Record<string, unknown>;
  result?: { at: number; text: string; isError: boolean; isReceipt: boolean };
  agent?: string;
  inferred?: boolean;
}

const START_WINDOW_MS = 60_000;

export function promptOf({ rows }: Conversation): string {
  return textIn(rows.find(({ type }) => type === "user")?.blocks ?? []).trim();
}

/** Every call that may have started a subagent, joined to it by ids where the transcript has them. */
export function findSpawns(conversations: Conversation[]): Spawn[] {
  const spawns = new Map<string, Spawn>();
  for (const caller of conversations) {
    for (const { blocks, at, raw, type } of caller.rows) {
      const details = objectIn(type === "progress" ? raw.data : raw.toolUseResult);
      const reported = spawns.get(stringIn(raw.parentToolUseID));
      if (reported && type === "progress") reported.agent ??= stringIn(details.agentId) || undefined;
      for (const block of blocks) {
        if (block.type === "call" && SPAWNING_TOOLS.has(block.tool) && !spawns.has(block.id)) {
          spawns.set(block.id, { call: block.id, caller, at, input: block.input });
        }
        const spawn = block.type === "result" ? spawns.get(block.id) : undefined;
        if (!spawn || block.type !== "result") continue;
        const isReceipt =
          details.status === "async_launched" ||
          details.status === "teammate_spawned" ||
          block.text.startsWith("Async agent launched");
        spawn.result = { at, text: block.text, isError: block.isError, isReceipt };
        spawn.agent ??= stringIn(details.agentId) || undefined;
      }
    }
  }
  for (const { id, meta } of conversations) {
    const spawn = spawns.get(stringIn(meta.toolUseId));
    if (spawn) spawn.agent = id;
  }
  inferTheRest([...spawns.values()], conversations);
  return [...spawns.values()];
}

/** Old transcripts have no ids. A subagent belongs to the call with its prompt, or else to one made just before it. */
function inferTheRest(spawns: Spawn[], conversations: Conversation[]): void {
  const joined = new Set(spawns.map(({ agent }) => agent));
  const startOf = ({ rows }: Conversation): number => rows[0]?.at ?? 0;
  const orphans = new Set(
    conversations.filter(({ id }) => id !== undefined && !joined.has(id)).toSorted((a, b) => startOf(a) - startOf(b)),
  );
  const open = spawns.filter(({ agent }) => agent === undefined).toSorted((a, b) => a.at - b.at);
  const askedIn = ({ input }: Spawn): string => stringIn(input.prompt).trim();
  const byPrompt = Map.groupBy(open, askedIn);
  const couldBe = (spawn: Spawn, orphan: Conversation): boolean =>
    spawn.agent === undefined &&
    spawn.caller !== orphan &&
    (!spawn.result || spawn.result.isReceipt || spawn.result.at >= startOf(orphan));
  const startedAfter = (spawn: Spawn, orphan: Conversation): boolean =>
    startOf(orphan) >= spawn.at && startOf(orphan) - spawn.at <= START_WINDOW_MS;

  const searches: ((orphan: Conversation, prompt: string) => Spawn | undefined)[] = [
    (orphan, prompt) => (prompt === "" ? undefined : byPrompt.get(prompt)?.find((spawn) => couldBe(spawn, orphan))),
    // A teammate's prompt comes wrapped in a message whose summary is the call's description.
    (orphan, prompt) =>
      open.find((spawn) => {
        const marks = [askedIn(spawn), `summary="${stringIn(spawn.input.description)}"`];
        return (
          spawn.agent === undefined &&
          spawn.caller !== orphan &&
          marks.some((mark) => mark !== "" && prompt.includes(mark))
        );
      }),
    (orphan) => open.find((spawn) => couldBe(spawn, orphan) && startedAfter(spawn, orphan)),
  ];
  for (const search of searches) {
    for (const orphan of orphans) {
      const spawn = search(orphan, promptOf(orphan));
      if (!spawn) continue;
      Object.assign(spawn, { agent: orphan.id, inferred: true });
      orphans.delete(orphan);
    }
  }
}
