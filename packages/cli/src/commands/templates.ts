import { join } from "node:path";
import { formatEstimate } from "@lanebook/engine";
import { findProject, openStore } from "@lanebook/kernel";
import { estimateTemplate, findTemplate, listTemplates, type Template } from "@lanebook/kernel/library";
import { type Ending, EXIT, isRefusal } from "../command.ts";
import { table } from "../output/columns.ts";
import { inert, inertLine } from "../output/inert.ts";
import { print, printJson, printPiece } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";

export async function templates(name: string | undefined, { json }: { json?: boolean }): Promise<Ending> {
  const project = findProject(".");
  const store = openStore();
  const describe = (template: Template) => {
    const { description, inputs, budget } = template.pipeline.frontmatter;
    return {
      name: template.name,
      description,
      path: template.path && join(project, template.path),
      inputs: [...inputs.keys()],
      budget,
      estimate: estimateTemplate(store, project, template),
    };
  };

  if (name !== undefined) {
    const found = findTemplate(project, name);
    if (isRefusal(found)) return found;
    const { source } = found.pipeline;
    if (json) printJson({ ...describe(found), source });
    else await printPiece(process.stdout.isTTY ? inert(source) : source);
    return EXIT.succeeded;
  }

  const listed = listTemplates(project).map(describe);
  const style = styleFor(process.stdout);
  const rows = listed.map(({ name, path, estimate, description = "" }) => [
    inertLine(name),
    path ? "project" : "built in",
    estimate ? formatEstimate(estimate) : style.red("has errors"),
    inertLine(description),
  ]);
  if (json) printJson(listed);
  else {
    print(table(["TEMPLATE", "FROM", "ESTIMATE", "DESCRIPTION"], rows, style.dim));
    print(style.dim("\nCopy one into the project with: lanebook new [NAME] --template TEMPLATE"));
  }
  return EXIT.succeeded;
}
