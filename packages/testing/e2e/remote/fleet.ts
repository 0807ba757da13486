import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { type Piped, Project } from "@lanebook/testing";
import { onTestFinished } from "vitest";
import { startTemporal } from "../../src/temporal.mjs";

/** One server and two workers, each with a home and a folder of its own. Both have the label `pool`, and their name. */
export class Fleet {
  readonly machines = { one: new Project(), two: new Project() };
  readonly workers: Record<string, Piped> = {};
  temporal: any;

  async start(env: Record<string, string>) {
    this.temporal = await startTemporal(this.machines.one.home);
    for (const machine of Object.values(this.machines))
      Object.assign(machine.env, env, { TEMPORAL_ADDRESS: this.temporal.address, TMPDIR: machine.root });
    await Promise.all([this.startWorker("one"), this.startWorker("two")]);
  }

  async startWorker(name: "one" | "two") {
    const flags = ["--name", name, "--label", "pool", "--label", name, "--concurrency", "4"];
    this.workers[name] = this.machines[name].start(["worker", ...flags], { env: { WORKER: name } });
    await this.workers[name].waitFor("is ready");
  }

  /** Pushes a project to a remote of its own, and points it at the server. */
  join<Joined extends Project>(project: Joined): Joined {
    project.env.TEMPORAL_ADDRESS = this.temporal.address;
    return published(project);
  }

  log(): string {
    return this.workers.one.stdout + this.workers.two.stdout;
  }

  /** Every byte of every workflow of a run, by the workflow's id. */
  async histories(run: string): Promise<Map<string, Buffer>> {
    const { service } = this.temporal;
    const query = `WorkflowId STARTS_WITH "lanebook/${run}/"`;
    const { executions } = await service.listWorkflowExecutions({ namespace: "default", query });
    const found = new Map();
    for (const { execution } of executions) {
      const { history } = await service.getWorkflowExecutionHistory({ namespace: "default", execution });
      found.set(execution.workflowId, Buffer.from(history.constructor.encode(history).finish()));
    }
    return found;
  }

  async stop() {
    await Promise.all(Object.values(this.machines).map((machine) => machine.dispose()));
    await this.temporal?.stop();
  }
}

export function published<Published extends Project>(project: Published): Published {
  project.git("init", "--bare", join(project.root, "origin.git"));
  project.git("remote", "add", "origin", join(project.root, "origin.git"));
  project.git("push", "--set-upstream", "origin", "main");
  return project;
}

/** A way to the server that a test can cut. */
export async function startRelay(target: string) {
  const [host, port] = target.split(":");
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(Number(port), host);
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => (cut(), void server.close()));
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, cut, mend: () => (isCut = false) };
}
