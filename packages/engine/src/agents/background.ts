import type { CallRecord } from "./reader.ts";
import { changesThings } from "./tools.ts";

export interface BackgroundCommand {
  description: string;
  /** The id of the tool call that started it. */
  call: string;
}

/**
 * Describes the commands that outlasted their timeout, and those that Claude did no other work after starting.
 * The rest are taken for servers that it has used, which never end.
 */
export function neededAmong(running: BackgroundCommand[], calls: ReadonlyMap<string, CallRecord>): string[] {
  if (running.length === 0) return [];
  const ids = [...calls.keys()];
  const lastWork = [...calls].findLastIndex(
    ([id, call]) => changesThings(call) && !running.some((command) => command.call === id),
  );
  const timedOut = (call?: CallRecord): boolean => call?.tool === "Bash" && !Object(call.input).run_in_background;
  return running
    .filter(({ call }) => timedOut(calls.get(call)) || ids.indexOf(call) > lastWork)
    .map(({ description }) => description);
}
