import type { Diagnostic } from "@lanebook/document";
import { api, onResync, refresher, subscribe, unwrap } from "../api/index.ts";
import { sentence } from "../runs/wording.ts";
import { namesFiles } from "./findings.ts";
import type { OpenDocument } from "./store.ts";

const PAUSE_MS = 500;

/** As the parser's messages are. */
const asSentence = (finding: Diagnostic): Diagnostic => ({
  ...finding,
  message: sentence(finding.message).replace(/(?<![.?])$/, "."),
});

/** Has the kernel look for the agents, pipelines and programs that `doc` names. Returns the function that stops it. */
export function keepChecked(doc: OpenDocument): () => void {
  const check = refresher(async () => {
    const { path, source, pipeline } = doc.getState();
    const findings = namesFiles(pipeline)
      ? await unwrap(api.pipeline.check.$post({ json: { file: path, source } }))
      : [];
    if (doc.getState().source === source) doc.setFindings(findings.map(asSentence));
  });
  let timer: ReturnType<typeof setTimeout> | undefined;
  function checkSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MS);
  }
  const stops = [
    doc.subscribe((now, before) => (now.source !== before.source || now.path !== before.path) && checkSoon()),
    subscribe("pipelines-changed", checkSoon),
    subscribe("files-changed", checkSoon),
    subscribe("agents-changed", checkSoon),
    onResync(checkSoon),
  ];
  addEventListener("focus", check);
  check();
  return () => {
    for (const stop of stops) stop();
    removeEventListener("focus", check);
    clearTimeout(timer);
  };
}
