import { useEffect, useRef, useState } from "react";

const LEAST_PAUSE_MS = 50;
/** Working a value out may take one part in this many of the time. */
const SHARE = 12;

/**
 * What `compute` gives, worked out again whenever it is a new function. The first change after a pause shows at once,
 * and a burst of them no more often than the work allows, so that a large graph never holds up typing or a run's output.
 */
export function usePaced<Value>(compute: () => Value): Value {
  const [shown, setShown] = useState(() => ({ compute, value: compute() }));
  const freeAt = useRef(0);
  useEffect(() => {
    if (shown.compute === compute) return;
    const timer = setTimeout(() => {
      const started = performance.now();
      setShown({ compute, value: compute() });
      freeAt.current = started + Math.max(LEAST_PAUSE_MS, SHARE * (performance.now() - started));
    }, freeAt.current - performance.now());
    return () => clearTimeout(timer);
  }, [compute, shown]);
  return shown.value;
}
