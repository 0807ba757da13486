import { join } from "node:path";
import { formatCount } from "@lanebook/engine";
import { checkPipeline, findPipeline, findProject, listPipelines, type Problem } from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { describeProblems, reportProblem } from "../output/problems.ts";
import { print, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";

export async function check(given: string[], { json }: { json?: boolean }): Promise<Ending> {
  const project = findProject(".");
  const files = given.length > 0 ? given : (await listPipelines(project)).map(({ path }) => join(project, path));
  if (files.length === 0) return refuse("no-pipelines", `there is no pipeline in ${project}`, "Name a file to check.");

  // A sub-pipeline's mistakes come up again with each file that uses it.
  const found = new Map<string, Problem>();
  for (const file of files) {
    const pipeline = findPipeline(file, process.cwd());
    for (const problem of isRefusal(pipeline) ? pipeline.problems : await checkPipeline(pipeline.path)) {
      found.set(JSON.stringify([problem.at?.path ?? file, problem.at?.span.start, problem.message]), problem);
    }
  }
  const problems = [...found.values()];
  const errors = problems.filter(({ severity }) => severity === "error").length;

  if (json) printJson({ problems: problems.map(reportProblem) });
  else if (problems.length === 0) print(`No problems in ${formatCount(files.length, "file")}.`);
  else {
    const counts = [
      errors && formatCount(errors, "error"),
      problems.length > errors && formatCount(problems.length - errors, "warning"),
    ];
    print(describeProblems(problems, styleFor(process.stdout)));
    print(`\n${counts.filter(Boolean).join(" and ")} in ${formatCount(files.length, "file")}.`);
  }
  return errors > 0 ? EXIT.nothingRan : EXIT.succeeded;
}
