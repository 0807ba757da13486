import { spawn } from "node:child_process";
import { join } from "node:path";
import type { Refusal } from "@lanebook/kernel";
import { onlyWaits, type RunningServer, type ServerOptions, startServer } from "@lanebook/kernel/server";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { print, printError } from "../output/streams.ts";
import { onStopSignal } from "../running/signals.ts";

export interface Hosting extends Pick<ServerOptions, "project" | "transcript"> {
  port?: number;
  browser: boolean;
  /** The path of the page to show first. */
  page?: string;
  /** Runs before the address is printed. A refusal stops the kernel. */
  prepare?(server: RunningServer): Promise<Refusal | void>;
}

const PAGES = join(import.meta.dirname, "../notebook");

/** Runs the kernel until a signal stops it. */
export async function hostKernel({
  project,
  transcript,
  port,
  browser,
  page = "/",
  prepare,
}: Hosting): Promise<Ending> {
  const server = await listening(startServer({ project, transcript, pages: PAGES, port }), port, "--port");
  if (isRefusal(server)) return server;
  const refused = await prepare?.(server);
  if (refused) return server.close().then(() => refused);

  const address = (token: string): string => `${server.origin}${page}?token=${token}`;
  const hosted = () => server.kernel.projects.kernels.map(({ runs }) => runs);
  const stopAsked = new Promise<void>((resolve) =>
    onStopSignal((count) => (count === 1 ? resolve() : hosted().forEach((runs) => runs.cancelAll()))),
  );
  printError(`Lanebook is serving ${project}. Ctrl-C stops it.`);
  print(address(server.gate.token));
  if (browser) launchBrowser(address(server.gate.issueTicket()));

  await stopAsked;
  for (const run of hosted().flatMap((runs) => runs.going())) {
    printError(
      onlyWaits(run)
        ? `Run ${run.id} of ${run.name} is parked until it has its answer.`
        : `Cancelling run ${run.id} of ${run.name}. Ctrl-C again stops its clean-up too.`,
    );
  }
  await server.close();
  return EXIT.succeeded;
}

export async function listening<Started>(
  started: Promise<Started>,
  port: number | undefined,
  flag: string,
): Promise<Started | Refusal> {
  try {
    return await started;
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall !== "listen" && syscall !== "getaddrinfo") throw error;
    const why = code === "EADDRINUSE" ? "is in use" : `cannot be used (${code})`;
    return refuse("port-unavailable", `port ${port} ${why}`, `Give another with ${flag}.`);
  }
}

function launchBrowser(url: string): void {
  const systemOpener = process.platform === "darwin" ? "open" : process.env.WSL_DISTRO_NAME ? "wslview" : "xdg-open";
  const giveUp = (): void => printError("No browser could be started. Open the address above yourself.");
  spawn(process.env.BROWSER || systemOpener, [url], { stdio: "ignore", detached: true })
    .on("error", giveUp)
    .on("exit", (status) => status && giveUp())
    .unref();
}
