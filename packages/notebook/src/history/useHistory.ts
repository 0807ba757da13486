import { useEffect } from "react";
import { subscribe } from "../api/index.ts";
import { useAnswer } from "../api/useAnswer.ts";

const LIVE_PAUSE_MS = 1000;

/** What `ask` gives, asked again at once when a run starts or ends, and each second while one moves on. */
export function useHistory<Answer>(ask: () => Promise<Answer>): { answer?: Answer; error?: Error } {
  const [answer, refresh] = useAnswer(ask);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refreshNow = (): void => {
      clearTimeout(timer);
      timer = undefined;
      refresh();
    };
    const stop = subscribe("run", ({ summary, events }) => {
      if (summary.status !== "running" || events[0]?.seq === 1) refreshNow();
      else timer ??= setTimeout(refreshNow, LIVE_PAUSE_MS);
    });
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, [refresh]);
  return answer instanceof Error ? { error: answer } : { answer };
}
