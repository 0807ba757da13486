import { findProject, openStore } from "@lanebook/kernel";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { version } from "../../../../package.json";
import { type Ending, EXIT } from "../command.ts";
import { Session } from "../mcp/session.ts";
import { registerTools } from "../mcp/tools.ts";

export async function mcp(): Promise<Ending> {
  const session = new Session(openStore(), findProject("."));
  const server = new McpServer({ name: "lanebook", version });
  registerTools(server, session);
  const clientGone = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
    process.stdin.once("end", resolve);
    process.stdout.on("error", resolve);
  });
  await server.connect(new StdioServerTransport());
  await clientGone;
  await session.close();
  await server.close();
  return EXIT.succeeded;
}
