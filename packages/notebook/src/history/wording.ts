import type { RunOrigin } from "@lanebook/engine";

export const ORIGIN_WORDS: Record<RunOrigin, string> = {
  cli: "Terminal",
  notebook: "Notebook",
  schedule: "Schedule",
  webhook: "Webhook",
  mcp: "MCP",
};

/** `Today 09:12`, `Yesterday 17:40`, `Mar 3 09:12`, and only the date once the year differs. */
export function formatWhen(at: number): string {
  const [date, today] = [new Date(at), new Date()];
  if (date.getFullYear() !== today.getFullYear() && Math.abs(today.getTime() - at) > 7 * 24 * 3600_000) {
    return date.toLocaleDateString(undefined, { dateStyle: "medium" });
  }
  const named = ["Yesterday", "Today", "Tomorrow"].find(
    (_, index) =>
      new Date(today.getFullYear(), today.getMonth(), today.getDate() + index - 1).toDateString() ===
      date.toDateString(),
  );
  const day = named ?? date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
  return `${day} ${date.toTimeString().slice(0, 5)}`;
}
