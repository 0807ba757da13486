import type { Estimate, Selection } from "@lanebook/engine";
import type { Given } from "@lanebook/kernel";
import { useEffect, useState } from "react";
import { api, unwrap } from "../api/index.ts";
import type { OpenDocument } from "../document/store.ts";
import { runsOf } from "./pipeline-runs.ts";

/** What a run would take, once the kernel can tell. It is asked again `delayMs` after `occasion` or the values change. */
export function useEstimate(
  doc: OpenDocument,
  asked: Given & { selection: Selection },
  delayMs: number,
  occasion?: unknown,
): Estimate | undefined {
  const [estimate, setEstimate] = useState<Estimate>();
  const question = JSON.stringify(asked);
  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(() => {
      const json = { ...runsOf(doc).shown(), ...(JSON.parse(question) as typeof asked) };
      void unwrap(api.pipeline.estimate.$post({ json }))
        .catch(() => undefined)
        .then((answer) => wanted && setEstimate(answer?.estimate));
    }, delayMs);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [doc, question, delayMs, occasion]);
  return estimate;
}
