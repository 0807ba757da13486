import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { join, relative } from "node:path";
import { findPipeline, findProject, type Refusal } from "@lanebook/kernel";
import { onlyWaits, type RunningServer, type ServerOptions, startServer } from "@lanebook/kernel/server";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { print, printError } from "../output/streams.ts";

export interface OpenOptions {
  port?: number;
  browser: boolean;
}

const PAGES = join(import.meta.dirname, "../notebook");
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

export async function open(path: string | undefined, options: OpenOptions): Promise<Ending> {
  const target = locate(path ?? ".");
  if (isRefusal(target)) return target;
  const page = target.file ? `/file/${target.file.split("/").map(encodeURIComponent).join("/")}` : "/";
  return serve({ project: target.project }, page, options);
}

type Served = Pick<ServerOptions, "project" | "transcript">;

/** Starts the kernel, opens the notebook on `page`, and resolves once the person has stopped it. */
export async function serve(target: Served, page: string, { port, browser }: OpenOptions): Promise<Ending> {
  const server = await listen(target, port);
  if (isRefusal(server)) return server;

  const address = (token: string): string => `${server.origin}${page}?token=${token}`;
  const stopAsked = new Promise((resolve) => STOP_SIGNALS.forEach((signal) => process.on(signal, resolve)));
  printError(`Lanebook is serving ${target.project}. Ctrl-C stops it.`);
  print(address(server.gate.token));
  if (browser) launchBrowser(address(server.gate.issueTicket()));

  await stopAsked;
  const { runs } = server.kernel;
  for (const signal of STOP_SIGNALS) process.on(signal, () => runs.cancelAll());
  for (const run of runs.going()) {
    printError(
      onlyWaits(run)
        ? `Run ${run.id} of ${run.name} is parked until it has its answer.`
        : `Cancelling run ${run.id} of ${run.name}. Ctrl-C again stops its clean-up too.`,
    );
  }
  await server.close();
  return EXIT.succeeded;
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

async function listen(target: Served, port: number | undefined): Promise<RunningServer | Refusal> {
  try {
    return await startServer({ ...target, pages: PAGES, port });
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall !== "listen") throw error;
    const why = code === "EADDRINUSE" ? "is in use" : `cannot be used (${code})`;
    return refuse("port-unavailable", `port ${port} ${why}`, "Give another with --port, or leave it out.");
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
