import { useEffect, useState } from "react";
import { type ApiError, onResync, refresher, subscribe } from "../api/index.ts";

const LIVE_PAUSE_MS = 1000;

/**
 * What `read` gives, read again as runs start, move on and end. Give it a stable function. While a new one is being
 * answered the last answer stays, so that a list does not flicker as its filter changes.
 */
export function useHistory<Answer>(read: () => Promise<Answer>): { answer?: Answer; error?: ApiError } {
  const [state, setState] = useState<{ answer?: Answer; error?: ApiError }>({});
  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refresh = refresher(
      async () => {
        clearTimeout(timer);
        timer = undefined;
        const answer = await read();
        if (wanted) setState({ answer });
      },
      (error) => wanted && setState({ error }),
    );
    const stops = [
      onResync(refresh),
      subscribe("run", ({ summary, events }) => {
        if (summary.status !== "running" || events[0]?.seq === 1) refresh();
        else timer ??= setTimeout(refresh, LIVE_PAUSE_MS);
      }),
    ];
    refresh();
    return () => {
      wanted = false;
      clearTimeout(timer);
      for (const stop of stops) stop();
    };
  }, [read]);
  return state;
}
