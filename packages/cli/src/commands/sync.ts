import { formatCount } from "@lanebook/engine";
import { findProject, SHARED_PIPELINES } from "@lanebook/kernel";
import { syncAgents } from "@lanebook/kernel/library";
import { type Ending, EXIT } from "../command.ts";
import { print, printError, printJson } from "../output/streams.ts";
import { describeSynced } from "../output/synced.ts";

export function sync({ check, json }: { check?: boolean; json?: boolean }): Ending {
  const project = findProject(".");
  const files = syncAgents(project, { check });
  const changes = files.filter(({ action }) => action !== "none");
  const ok = changes.every(({ action }) => !check && action !== "blocked");
  if (json) printJson({ ok, files });
  else if (files.length === 0) print(`There are no pipelines in ${SHARED_PIPELINES}.`);
  else if (changes.length === 0) print(`Up to date: ${formatCount(files.length, "agent file")}.`);
  else {
    for (const file of changes) (file.action === "blocked" ? printError : print)(describeSynced(project, file, check));
    if (check && changes.some(({ action }) => action !== "blocked"))
      print("Run `lanebook sync`, and commit the result.");
  }
  return ok ? EXIT.succeeded : EXIT.failed;
}
