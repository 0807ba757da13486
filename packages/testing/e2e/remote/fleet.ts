import { join } from "node:path";
import { type Piped, Project } from "@lanebook/testing";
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
