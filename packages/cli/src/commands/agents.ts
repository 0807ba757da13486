import { oneLine } from "@lanebook/engine";
import { findProject, listAgents } from "@lanebook/kernel";
import { type Ending, EXIT } from "../command.ts";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { shownPath } from "../output/paths.ts";
import { print, printError, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";

export function agents({ json }: { json?: boolean }): Ending {
  const { agents, skipped } = listAgents(findProject(process.cwd()));
  if (json) {
    printJson(
      agents.map(({ name, description, path, scope, model, tools, warnings }) => {
        return { name, description, path, scope, model, tools, warnings };
      }),
    );
  } else if (agents.length === 0) {
    print("No agents. Add one as .claude/agents/NAME.md, with a name and a description in its frontmatter.");
  } else {
    const rows = agents.map(({ name, scope, model = "", description }) =>
      [name, scope, model, oneLine(description, Infinity)].map(inertLine),
    );
    print(table(["NAME", "FROM", "MODEL", "DESCRIPTION"], rows, styleFor(process.stdout).dim));
  }
  const warn = (path: string, message: string) => printError(`${shownPath(path)}: warning: ${inertLine(message)}`);
  for (const { path, warnings } of agents) for (const warning of warnings) warn(path, warning);
  for (const file of skipped) warn(file.path, `Claude Code skips this file: ${file.skipped}`);
  return EXIT.succeeded;
}
