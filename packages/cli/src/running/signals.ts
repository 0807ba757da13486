const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const ECHO_MS = 200;

export interface StopSignals {
  readonly count: number;
  /** A cell has started, so the next signal is about that one. */
  rearm(): void;
  close(): void;
}

/** One Ctrl-C can arrive twice, from the terminal and again from a wrapper such as npm, and must count once. */
export function onStopSignal(stop: (count: number) => void): StopSignals {
  let count = 0;
  let echoesUntil = 0;
  const listener = (): void => {
    if (Date.now() < echoesUntil) return;
    stop(++count);
    echoesUntil = Date.now() + ECHO_MS;
  };
  for (const signal of SIGNALS) process.on(signal, listener);
  return {
    get count() {
      return count;
    },
    rearm: () => void (echoesUntil = 0),
    close: () => SIGNALS.forEach((signal) => process.off(signal, listener)),
  };
}
