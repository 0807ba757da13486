import type { Server } from "node:http";
import { createAdaptorServer } from "@hono/node-server";
import type { Kernel } from "../kernel.ts";
import { listen } from "../start.ts";
import type { Fired } from "./fire.ts";
import { keepSchedules } from "./schedules.ts";
import { webhookApp } from "./webhooks.ts";

export interface TriggerOptions {
  webhookHost: string;
  webhookPort: number;
  report(path: string, fired: Fired | Error): void;
}

/** Fires the project's enabled triggers until the kernel stops. Rejects with the system's error if it cannot listen. */
export async function startTriggers(
  kernel: Kernel,
  { webhookHost, webhookPort, report }: TriggerOptions,
): Promise<void> {
  const server = createAdaptorServer({
    fetch: webhookApp(kernel, report).fetch,
    serverOptions: { requestTimeout: 30_000 },
  }) as Server;
  const port = await listen(server, [webhookPort], webhookHost);
  kernel.webhookOrigin = `http://${webhookHost.includes(":") ? `[${webhookHost}]` : webhookHost}:${port}`;
  kernel.onClose(() => server.close().closeAllConnections());
  keepSchedules(kernel, report);
}
