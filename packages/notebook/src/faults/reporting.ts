import { toast } from "sonner";
import { api, ApiError, onResync, unwrap } from "../api/index.ts";
import { navigate } from "../app/router.ts";

/** A fault in a loop must not push all others out of the log. */
const MOST_PER_PAGE = 25;
const LONGEST_DETAIL = 100_000;

const seen = new Set<string>();
const unsent: { during: string; detail: string }[] = [];

function describe(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return String(error);
  // Only Chromium starts a stack with the message.
  const own = error.stack?.includes(error.message) ? error.stack : `${error}\n${error.stack ?? ""}`;
  return error.cause === undefined || depth > 2 ? own : `${own}\nCaused by ${describe(error.cause, depth + 1)}`;
}

function send(): void {
  for (const json of unsent.splice(0)) unwrap(api.faults.$post({ json })).catch(() => unsent.push(json));
}

/** Has the kernel mask and log a bug of the notebook's. True if it is news. */
export function logFault(error: unknown): boolean {
  // A refusal is no bug, and the kernel logs its own.
  if (error instanceof ApiError) return false;
  const detail = describe(error).slice(0, LONGEST_DETAIL);
  if (seen.has(detail) || seen.size >= MOST_PER_PAGE) return false;
  seen.add(detail);
  unsent.push({ during: location.pathname, detail });
  send();
  return true;
}

export function listenForFaults(): void {
  function announce(error: unknown): void {
    if (!logFault(error)) return;
    toast.error("Something went wrong in Lanebook", {
      id: "fault",
      action: { label: "Show", onClick: () => navigate("/errors") },
    });
  }
  // The browser's own remarks, such as on a resize that it put off for a frame, come without an error.
  addEventListener("error", ({ error }) => error && announce(error));
  addEventListener("unhandledrejection", ({ reason }) => announce(reason));
  onResync(send);
}
