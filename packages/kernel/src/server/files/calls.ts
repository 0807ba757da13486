import { dirname, join, relative } from "node:path";
import { type CellId, parsePipeline } from "@lanebook/document";
import { findPipeline, MARKDOWN_EXTENSION } from "../../project/find.ts";
import { listPipelines } from "../../project/list.ts";
import { SHARED_PIPELINES } from "../../project/root.ts";

/** A cell whose `src` names another pipeline. Both paths are absolute. */
interface Call {
  file: string;
  cell: CellId;
  src: string;
  target: string;
}

/** A call that a move has broken, and the `src` that would mend it. `path` is in the project. */
export interface BrokenCall {
  path: string;
  cell: CellId;
  src: string;
}

function targetOf(project: string, file: string, src: string): string | undefined {
  const found = findPipeline(src, dirname(file), project);
  return "path" in found ? found.path : undefined;
}

/** The calls to the pipeline at `path`, and those in it. A `src` with a reference is known only in a run. */
export async function callsAround(project: string, path: string): Promise<Call[]> {
  const callers = (await listPipelines(project)).filter(({ source }) => source.includes("src"));
  return callers.flatMap((caller) => {
    const file = join(project, caller.path);
    return [...parsePipeline(caller.source).byId.values()].flatMap(({ id, options: { src } }) => {
      const target = src && targetOf(project, file, src);
      return src && target && (target === path || file === path) ? { file, cell: id, src, target } : [];
    });
  });
}

/** Of the calls from before a move, those that no longer lead where they did. */
export function brokenBy(project: string, calls: Call[], from: string, to: string): BrokenCall[] {
  const moved = (path: string): string => (path === from ? to : path);
  return calls.flatMap((call) => {
    const [file, target] = [moved(call.file), moved(call.target)];
    if (targetOf(project, file, call.src) === target) return [];
    const name = relative(join(project, SHARED_PIPELINES), target).replace(MARKDOWN_EXTENSION, "");
    const byName =
      !MARKDOWN_EXTENSION.test(call.src) && !name.includes("/") && targetOf(project, file, name) === target;
    return { path: relative(project, file), cell: call.cell, src: byName ? name : relative(dirname(file), target) };
  });
}
