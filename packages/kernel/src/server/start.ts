import { once } from "node:events";
import { realpathSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { Hono } from "hono";
import { WebSocketServer } from "ws";
import { recordFault } from "../faults/log.ts";
import { rememberProject } from "../project/settings.ts";
import { openStore } from "../store/store.ts";
import { createApp } from "./app.ts";
import { Gate } from "./gate.ts";
import { shrinkWhenQuiet } from "./idle.ts";
import type { Kernel } from "./kernel.ts";
import { type OpenProject, OpenProjects } from "./projects/open-projects.ts";
import { RunFeed } from "./runs/feed.ts";
import { HostedRuns } from "./runs/hosted.ts";
import { keepRetention } from "./settings/retention.ts";
import { EventHub } from "./stream/hub.ts";

/** The browser keeps drafts and settings by port, so the kernel prefers the same few to a random one. */
const USUAL_PORTS = Array.from({ length: 20 }, (_, offset) => 4870 + offset);

export interface ServerOptions {
  project: string;
  /** The folder of the built notebook. */
  pages: string;
  /** The store's folder, if not the usual one. */
  home?: string;
  /** 0 picks any free one. */
  port?: number;
  /** A Claude Code transcript to show, which may be outside the project. */
  transcript?: string;
}

export interface RunningServer extends OpenProject {
  app: Hono;
  /** In every project, parks the runs that only wait, cancels the others, and resolves once they have cleaned up. */
  close(): Promise<void>;
}

/** Rejects with the system's error, such as `EADDRINUSE`, if it cannot listen. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const first = realpathSync.native(options.project);
  const { pages, home, port } = options;
  const projects: OpenProjects<RunningServer> = new OpenProjects((project) =>
    serve(
      project === first ? { ...options, project } : { project, pages, home, port: port === 0 ? 0 : undefined },
      projects,
    ),
  );
  const server = await projects.open(first);
  const { kernel } = server;
  // The notebook is of use with a list of recent projects that cannot be written.
  const remembered = rememberProject(kernel.store.home, first).catch((error) => kernel.fault("Starting", error));
  kernel.onClose(() => remembered);
  keepRetention(kernel);
  return { ...server, close: () => projects.close() };
}

async function serve(
  { project, pages, home, port, transcript }: ServerOptions,
  projects: OpenProjects,
): Promise<RunningServer> {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 1024 * 1024 });
  const server = createAdaptorServer({
    fetch: (request, bindings) => app.fetch(request, bindings),
    websocket: { server: sockets },
  }) as Server;
  const cleanUps: (() => unknown)[] = [];
  const kernel = createKernel(home, {
    project,
    transcript,
    projects,
    onClose: (cleanUp) => void cleanUps.push(cleanUp),
  });

  const chosenPort = await listen(server, port === undefined ? [...USUAL_PORTS, 0] : [port]);
  const gate = new Gate(chosenPort);
  const app: Hono = createApp(kernel, gate, pages);

  async function close(): Promise<void> {
    await Promise.all([kernel.runs.close(), ...cleanUps.splice(0).map((cleanUp) => cleanUp())]);
    kernel.feed.close();
    kernel.events.publish("kernel-closing", null);
    kernel.events.flush();
    // Refuses a handshake that is under way, which nothing would end later.
    sockets.close();
    for (const socket of sockets.clients) socket.terminate();
    server.close();
    server.closeAllConnections();
    kernel.store.close();
  }

  return { origin: `http://127.0.0.1:${chosenPort}`, gate, app, kernel, close };
}

function createKernel(
  home: string | undefined,
  given: Pick<Kernel, "project" | "transcript" | "projects" | "onClose">,
): Kernel {
  const { project } = given;
  const store = openStore(home);
  const events = new EventHub();
  function fault(during: string, error: unknown): void {
    console.error(`${during} failed:`, error);
    recordFault(store.home, { source: "kernel", during, error, project });
    events.publish("faults-changed", null);
  }
  const noteActivity = shrinkWhenQuiet();
  function changed(news?: "ended"): void {
    noteActivity();
    if (news) feed.sendNow();
    else feed.nudge();
  }
  const runs = new HostedRuns(store, changed, fault);
  const feed: RunFeed = new RunFeed({ project, store, events, runs });
  return { ...given, store, events, runs, feed, fault };
}

export async function listen(server: Server, [port, ...others]: number[], host = "127.0.0.1"): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (others.length === 0 || (error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    return listen(server, others, host);
  }
}
