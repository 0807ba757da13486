import type { Topics } from "@lanebook/kernel/server";
import { useEffect, useState } from "react";
import { refresher } from "./refresher.ts";
import { onResync, subscribe } from "./stream.ts";

/**
 * What the kernel answers, or why it refuses, with a function that asks again. It is also asked again on `topics`, and
 * when the person comes back from a terminal. With a new `ask`, the last answer stays until the next one comes.
 */
export function useAnswer<Answer>(
  ask: () => Promise<Answer>,
  ...topics: (keyof Topics)[]
): [Answer | Error | undefined, () => void] {
  const [answer, setAnswer] = useState<Answer | Error>();
  const [asker] = useState(() => {
    let latest = ask;
    // One at a time, so that a slow answer cannot replace a later one.
    const refresh = refresher(async () => setAnswer(await latest()), setAnswer);
    return { refresh, change: (next: typeof ask) => ((latest = next), refresh()) };
  });
  const { refresh } = asker;
  useEffect(() => asker.change(ask), [asker, ask]);
  const heard = topics.join(" ");
  useEffect(() => {
    const names = (heard.match(/\S+/g) ?? []) as (keyof Topics)[];
    const stops = [onResync(refresh), ...names.map((topic) => subscribe(topic, refresh))];
    addEventListener("focus", refresh);
    return () => {
      for (const stop of stops) stop();
      removeEventListener("focus", refresh);
    };
  }, [refresh, heard]);
  return [answer, refresh];
}

/** The answer, for a part of a page that can do without it. */
export function unlessFailed<Answer>([answer]: [Answer | Error | undefined, unknown]): Answer | undefined {
  return answer instanceof Error ? undefined : answer;
}
