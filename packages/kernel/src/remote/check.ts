import { formatCount, formatSome } from "@lanebook/engine";
import { generatedFrom } from "../agents/generated.ts";
import { errorAt, type Reached, spanOfOption } from "../checks/pipelines.ts";
import type { Placed } from "../checks/remote.ts";
import { uncommittedChanges } from "../git/changes.ts";
import { GitFailure } from "../git/failures.ts";
import type { Problem } from "../runs/requests.ts";
import { connectCluster } from "./cluster.ts";
import { findOrigin } from "./origin.ts";

type Finding = Pick<Problem, "code" | "message" | "fix">;

export interface Start {
  project: string;
  reached: Reached[];
  /** A resume has the commits and changes of its earlier cells, and a partial run has their changes. */
  kind: "whole" | "partial" | "resume";
}

/** Why this cell, the first that may go to a worker, could not. */
export async function checkRemote({ file, cell }: Placed, start: Start): Promise<Problem[]> {
  const findings = await Promise.all([checkCode(cell.id, start), checkServer()]);
  const span = spanOfOption(cell, "runs-on");
  return findings.flat().map(({ code, message, fix }) => errorAt(file, span, code, message, fix));
}

async function checkServer(): Promise<Finding[]> {
  const cluster = await connectCluster();
  if ("problems" in cluster) return cluster.problems;
  await cluster.close();
  return [];
}

async function checkCode(id: string, { project, reached, kind }: Start): Promise<Finding[]> {
  const preface = `${id} runs on a worker, which gets its code from a git remote, but`;
  try {
    await findOrigin(project, kind !== "resume");
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    const fix =
      error.code === "unpushed"
        ? "Push first. If somebody else has pushed them, run `git fetch`."
        : "Push the project to a remote that the worker can reach.";
    return [{ code: error.code, message: `${preface} ${error.message}`, fix }];
  }
  const documents = reached.flatMap(({ file: { path } }) => [path, ...generatedFrom(project, path)]);
  const changes =
    kind === "whole" ? (await uncommittedChanges(project, documents)).filter((path) => path !== ".env") : [];
  if (changes.length === 0) return [];
  const message = `${preface} there are uncommitted changes to ${formatCount(changes.length, "file")} (${formatSome(changes)})`;
  return [{ code: "uncommitted", message, fix: "Commit and push them, or stash them." }];
}
