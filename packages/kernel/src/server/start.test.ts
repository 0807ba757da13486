import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import { startServer } from "./start.ts";

test("a socket that connects just as the kernel stops is refused, since it would keep the process alive", async () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "lanebook-start-"));
  const { path } = folder;
  const server = await startServer({ project: path, pages: path, home: join(path, "home"), port: 0 });
  const { fetch } = server.app;
  vi.spyOn(server.app, "fetch").mockImplementation(async (...args) => {
    const response = await fetch(...args);
    await server.close();
    return response;
  });
  const headers = { authorization: `Bearer ${server.gate.token}` };
  const socket = new WebSocket(`${server.origin}/api/stream`, { headers });
  await expect(once(socket, "open")).rejects.toThrow("503");
});
