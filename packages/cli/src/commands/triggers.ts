import { resolve } from "node:path";
import {
  disableTriggers,
  enablementsOf,
  enableTriggers,
  findPipeline,
  findProject,
  listTriggers,
  openStore,
} from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { inertLine } from "../output/inert.ts";
import { shownPath } from "../output/paths.ts";
import { print, printJson } from "../output/streams.ts";
import { refuseInsideCell } from "../running/approvals.ts";
import { triggerTable } from "../serving/trigger-table.ts";

export async function triggers(
  action: string | undefined,
  file: string | undefined,
  { json }: { json?: boolean },
): Promise<Ending> {
  if (action === "enable" && file !== undefined) return enable(file, json);
  if (action === "disable" && file !== undefined) {
    // A pipeline that has been deleted can still be disabled.
    const found = findPipeline(file, process.cwd());
    const path = isRefusal(found) ? resolve(file) : found.path;
    const store = openStore();
    if (isRefusal(found) && !enablementsOf(store, findProject(".")).some((enabled) => enabled.path === path))
      return found;
    disableTriggers(store, path);
    if (json) printJson({ path });
    else print(`The triggers of ${inertLine(shownPath(path))} are off.`);
    return EXIT.succeeded;
  }
  if (action !== undefined)
    return refuse("usage", "triggers takes enable FILE, disable FILE or nothing", 'See "lanebook triggers --help".');
  const listed = await listTriggers(openStore(), findProject("."));
  if (json) printJson(listed);
  else print(triggerTable(listed));
  return EXIT.succeeded;
}

async function enable(file: string, json: boolean | undefined): Promise<Ending> {
  const found =
    refuseInsideCell("triggers enable", "a person has to agree to a trigger") ?? findPipeline(file, process.cwd());
  if (isRefusal(found)) return found;
  const { path } = found;
  const store = openStore();
  const enabled = await enableTriggers(store, path);
  if (isRefusal(enabled)) return enabled;
  const { hook, secret } = enablementsOf(store, findProject(path)).find((enablement) => enablement.path === path) ?? {};
  const webhook = enabled.webhook ? { address: `/hooks/${hook}`, secret } : undefined;
  const lines = [
    `The triggers of ${inertLine(shownPath(path))} are on, until it changes. They fire while "lanebook serve" runs.`,
    enabled.schedule && `Schedule  ${enabled.schedule}`,
    webhook && `Webhook   POST ${webhook.address}\nSecret    ${secret}`,
  ];
  if (json) printJson({ path, schedule: enabled.schedule, webhook });
  else print(lines.filter(Boolean).join("\n"));
  return EXIT.succeeded;
}
