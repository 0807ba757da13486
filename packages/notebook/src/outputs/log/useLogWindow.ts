import type { Stamp } from "@lanebook/engine";
import type { LogWindow } from "@lanebook/kernel/server";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { api, onResync, refresher, subscribe, unwrap } from "../../api/index.ts";

/** All that a tab holds of one log. */
export const WINDOW_ROWS = 300;

/** Calls `refresh` whenever the log may have grown. Returns the function that stops it. */
export function onLogGrowth(stamp: Stamp, refresh: () => void): () => void {
  const stops = [subscribe("log-grew", (grown) => grown === stamp && refresh()), onResync(refresh)];
  return () => stops.forEach((stop) => stop());
}

export interface LogReader {
  window?: LogWindow;
  error?: string;
  /** Asks for the rows around this one or, with none, for the log's end wherever that moves. */
  centreOn(row: number | undefined): void;
}

/** Keeps a window of a log's rows up to date while `enabled`. */
export function useLogWindow(stamp: Stamp, enabled: boolean): LogReader {
  const [read, setRead] = useState<Pick<LogReader, "window" | "error">>({});
  const [centre, centreOn] = useState<number>();
  const refresh = useRef(() => {});
  const from = useEffectEvent(() => (centre === undefined ? undefined : String(Math.max(0, centre - WINDOW_ROWS / 2))));

  useEffect(() => {
    if (!enabled) return;
    refresh.current = refresher(
      async () => {
        const query = { stamp, from: from(), count: String(WINDOW_ROWS) };
        setRead({ window: await unwrap(api.logs.rows.$get({ query })) });
      },
      ({ message }) => setRead({ error: message }),
    );
    return onLogGrowth(stamp, refresh.current);
  }, [stamp, enabled]);
  useEffect(() => {
    if (enabled) refresh.current();
  }, [stamp, enabled, centre]);

  return { ...read, centreOn };
}
