import { useEffect, useState } from "react";
import { useConnection } from "../api/index.ts";

/** The time, which moves on each second while `wanted`. It stops with the kernel, whose runs may have too. */
export function useNow(wanted: boolean): number {
  const ticking = useConnection((connection) => wanted && connection === "connected");
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}
