import { statSync } from "node:fs";
import { relative } from "node:path";
import { findPipeline, findProject, type Refusal } from "@lanebook/kernel";
import { type Ending, isRefusal, refuse } from "../command.ts";
import { type Hosting, hostKernel } from "../serving/host.ts";

export async function open(
  path: string | undefined,
  { port, browser }: Pick<Hosting, "port" | "browser">,
): Promise<Ending> {
  const target = locate(path ?? ".");
  if (isRefusal(target)) return target;
  const page = target.file && `/file/${target.file.split("/").map(encodeURIComponent).join("/")}`;
  return hostKernel({ project: target.project, port, browser, page });
}

function locate(given: string): { project: string; file?: string } | Refusal {
  if (statSync(given, { throwIfNoEntry: false })?.isDirectory()) return { project: findProject(given) };
  const found = findPipeline(given, process.cwd());
  if (isRefusal(found)) {
    if (/[./]/.test(given) || found.problems.some(({ fix }) => fix.startsWith("Did you mean"))) return found;
    return refuse("usage", `"${given}" is not a command, a folder or a pipeline`, 'See "lanebook --help".');
  }
  const project = findProject(found.path);
  return { project, file: relative(project, found.path) };
}
