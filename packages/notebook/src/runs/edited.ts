import { parsePipeline, type Pipeline } from "@lanebook/document";
import type { TrackedRun } from "./tracked.ts";

/** All in a document that decides what a run does. */
function substanceOf({ byId, frontmatter }: Pipeline): string {
  const cells = [...byId.values()].map(({ id, parent, definition }) => [id, parent, definition]);
  return JSON.stringify([cells, [...frontmatter.variables]]);
}

const ran = new WeakMap<TrackedRun, { source: string; substance: string }>();

/** Whether the document's cells differ from those that the run has, and will go on with. */
export function isEditedSince(run: TrackedRun, pipeline: Pipeline): boolean {
  const source = run.state.sources[run.state.path] ?? "";
  if (source === pipeline.source) return false;
  if (ran.get(run)?.source !== source) ran.set(run, { source, substance: substanceOf(parsePipeline(source)) });
  return ran.get(run)?.substance !== substanceOf(pipeline);
}
