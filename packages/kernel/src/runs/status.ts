import { setImmediate } from "node:timers/promises";
import { createParser, resolveValues } from "@lanebook/document";
import { type Key, planInParts, type Result, type RunSettings } from "@lanebook/engine";
import { findAgent } from "../agents/find.ts";
import { findProject } from "../project/root.ts";
import type { Given } from "../store/latest.ts";
import type { Store } from "../store/store.ts";
import { PipelineFiles, worldOf } from "./world.ts";

export interface CellStanding {
  key: Key;
  /** The run that has its latest result. */
  run: string;
  status: Result["status"];
  /** Why that result is out of date. */
  stale?: string;
}

/** It is asked at each pause in typing, so the chunks of the last document stay parsed. */
let parser: ReturnType<typeof createParser> | undefined;

/** Each instance's latest result, held against `source` and these values. A source with errors marks nothing stale. */
export async function pipelineStatus(
  store: Store,
  path: string,
  source: string,
  given: Given,
): Promise<CellStanding[]> {
  const latest = store.latestResults(path);
  const standing = (key: Key, stale?: string): CellStanding[] => {
    const found = latest.get(key);
    return found ? [{ key, run: found.run, status: found.result.status, stale }] : [];
  };
  if (latest.size === 0) return [];
  const files = new PipelineFiles(findProject(path), { [path]: source }, (parser ??= createParser()));
  files.findAgent = findAgent;
  const file = files.at(path);
  if ("problems" in file || file.pipeline.diagnostics.some(({ severity }) => severity === "error")) {
    return [...latest.keys()].flatMap((key) => standing(key));
  }
  // An input that has not been given yet is taken to be what it last was.
  const [lastRun] = store.listRuns({ path, limit: 1 }).runs;
  const [started] = lastRun ? store.events(lastRun.id, 0, 1) : [];
  const { inputs: declared } = file.pipeline.frontmatter;
  const last = Object.entries(started?.type === "run-started" ? started.settings.inputs : {});
  const inputs = {
    ...Object.fromEntries(last.filter(([name]) => declared.has(name) && declared.get(name)?.default === undefined)),
    ...given.inputs,
  };
  const { values } = resolveValues(file.pipeline.frontmatter, inputs, given.variables);
  const settings: RunSettings = { inputs, variables: given.variables, selection: { only: [] }, origin: "notebook" };
  const elsewhere = new Map([...latest].map(([key, { result }]) => [key, result]));
  const planning = planInParts(
    { sitting: "", file, values, settings, elsewhere, canAsk: true },
    worldOf(store.home, files),
  );
  // Thousands of items take a while, and saves and output must get through meanwhile.
  let part = planning.next();
  while (!part.done) part = await setImmediate().then(() => planning.next());
  return part.value.cells.flatMap(({ key, stale, result }) =>
    result || stale !== undefined ? standing(key, stale) : [],
  );
}
