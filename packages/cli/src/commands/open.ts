import { spawn } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findProject, type Refusal } from "@lanebook/kernel";
import { type RunningServer, startServer } from "@lanebook/kernel/server";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { print, printError } from "../output/streams.ts";

interface OpenOptions {
  port?: number;
  browser: boolean;
}

const PAGES = join(import.meta.dirname, "../notebook");
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

export async function open(path: string | undefined, { port, browser }: OpenOptions): Promise<Ending> {
  const target = locate(path ?? ".");
  if (isRefusal(target)) return target;
  const server = await listen(target.project, port);
  if (isRefusal(server)) return server;

  const page = target.file ? `/file/${target.file.split("/").map(encodeURIComponent).join("/")}` : "/";
  const address = (token: string): string => `${server.origin}${page}?token=${token}`;
  const stopAsked = new Promise((resolve) => STOP_SIGNALS.forEach((signal) => process.on(signal, resolve)));
  printError(`Lanebook is serving ${target.project}. Ctrl-C stops it.`);
  print(address(server.gate.token));
  if (browser) launchBrowser(address(server.gate.issueTicket()));

  await stopAsked;
  await server.close();
  return EXIT.succeeded;
}

function locate(path: string): { project: string; file?: string } | Refusal {
  const found = [path, join(findProject("."), ".claude/pipelines", `${path}.md`)].find(existsSync);
  if (!found) {
    return refuse(
      "no-such-file",
      `"${path}" is not a command, a file, a folder or a pipeline`,
      'See "lanebook --help".',
    );
  }
  if (statSync(found).isDirectory()) return { project: findProject(found) };
  const file = realpathSync.native(found);
  const project = findProject(dirname(file));
  return { project, file: relative(project, file) };
}

async function listen(project: string, port: number | undefined): Promise<RunningServer | Refusal> {
  try {
    return await startServer({ project, pages: PAGES, port });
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
