import { relative } from "node:path";
import { findProject, listTriggers } from "@lanebook/kernel";
import { type RunningServer, startTriggers, type TriggerOptions } from "@lanebook/kernel/server";
import { type Ending, isRefusal } from "../command.ts";
import { inertLine } from "../output/inert.ts";
import { printError } from "../output/streams.ts";
import { type Hosting, hostKernel, listening } from "../serving/host.ts";
import { triggerTable } from "../serving/trigger-table.ts";

interface ServeOptions extends Pick<TriggerOptions, "webhookHost" | "webhookPort"> {
  port?: number;
}

export function serve({ port, webhookHost, webhookPort }: ServeOptions): Promise<Ending> {
  const project = findProject(".");
  const report: TriggerOptions["report"] = (path, fired) => {
    const told =
      "message" in fired
        ? `nothing ran: ${fired.message}`
        : fired.repeated
          ? `already ran as ${fired.run}`
          : `started run ${fired.run}`;
    printError(inertLine(`${new Date().toISOString()} ${relative(project, path)}: ${told}`));
  };
  const prepare: Hosting["prepare"] = async ({ kernel }: RunningServer) => {
    const started = await listening(
      startTriggers(kernel, { webhookHost, webhookPort, report }),
      webhookPort,
      "--webhook-port",
    );
    if (isRefusal(started)) return started;
    printError(
      `Webhooks are taken at ${kernel.webhookOrigin}.\n${triggerTable(await listTriggers(kernel.store, project))}`,
    );
  };
  return hostKernel({ project, port, browser: false, prepare });
}
