import { findProject, openStore } from "@lanebook/kernel";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../../../package.json";
import { type Ending, EXIT } from "../command.ts";
import { Session } from "../mcp/session.ts";
import { registerTools } from "../mcp/tools.ts";

export async function mcp(): Promise<Ending> {
  const session = new Session(openStore(), findProject("."));
  const clientGone = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
    process.stdin.once("end", resolve);
    process.stdout.on("error", resolve);
  });
  const connection = serveStdio(() => {
    const server = new McpServer({ name: "lanebook", version });
    registerTools(server, session);
    return server;
  });
  await clientGone;
  await session.close();
  await connection.close();
  return EXIT.succeeded;
}
