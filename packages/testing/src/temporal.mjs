// A Temporal server on loopback, for the tests and the benchmark.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";

const PACKAGE = join(import.meta.dirname, "../../temporal");
const CACHED = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "lanebook-tests/temporal/bin");

const program = [...process.env.PATH.split(delimiter), CACHED].map((bin) => join(bin, "temporal")).find(existsSync);

export const hasTemporal = program !== undefined && existsSync(join(PACKAGE, "dist/workflow.js"));

/** An address that was ours a moment ago, and at which nothing listens now. */
export async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Starts a server, unless `.ci/run` has started one for this purpose. */
export async function startTemporal(home) {
  const given = process.env.LANEBOOK_TEST_TEMPORAL;
  const address = given ?? (await freeAddress());
  const flags = ["--headless", "--ip", "127.0.0.1", "--port", address.split(":")[1]];
  const server = given
    ? undefined
    : spawn(program, ["server", "start-dev", ...flags], { env: { HOME: home }, stdio: "ignore" });
  const kill = () => server?.kill("SIGKILL");
  process.once("exit", kill);

  const connection = createRequire(join(PACKAGE, "package.json"))("@temporalio/client").Connection.lazy({ address });
  const service = connection.workflowService;
  for (let tries = 0; !(await service.describeNamespace({ namespace: "default" }).catch(() => {})); tries++) {
    if (tries === 100 || server?.exitCode) throw new Error(`Temporal did not start at ${address}`);
    await setTimeout(200);
  }
  return { address, service, stop: () => connection.close().finally(kill) };
}
