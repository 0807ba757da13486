import type { Topics } from "@lanebook/kernel/server";
import { useEffect, useMemo, useState } from "react";
import { refresher } from "./refresher.ts";
import { onResync, subscribe } from "./stream.ts";

/**
 * What the kernel answers, or why it refuses, with a function that asks again. It is also asked again on `topic`, and
 * when the person comes back from a terminal. `ask` must stay the same function.
 */
export function useAnswer<Answer>(
  ask: () => Promise<Answer>,
  topic?: keyof Topics,
): [Answer | Error | undefined, () => void] {
  const [answer, setAnswer] = useState<Answer | Error>();
  const refresh = useMemo(() => refresher(async () => setAnswer(await ask()), setAnswer), [ask]);
  useEffect(() => {
    refresh();
    const stops = [onResync(refresh), topic && subscribe(topic, refresh)];
    addEventListener("focus", refresh);
    return () => {
      for (const stop of stops) stop?.();
      removeEventListener("focus", refresh);
    };
  }, [refresh, topic]);
  return [answer, refresh];
}
