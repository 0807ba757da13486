import { existsSync } from "node:fs";
import { join } from "node:path";
import type { AiTask, Attempt, EventBody, Key, Task } from "@lanebook/engine";
import type { RemoteRunner } from "../remote/runner.ts";
import type { RunSecrets } from "../secrets/secrets.ts";
import { inCompany } from "./company.ts";
import { createLocalRunner } from "./local.ts";
import type { Runner, RunPlace } from "./runner.ts";

export interface RemotePlace extends RunPlace {
  secrets: RunSecrets;
  requiredSecrets(task: Task): string[];
  attemptsOf(key: Key): Attempt[];
  record(event: EventBody): void;
}

export interface RoutingRunner extends Runner {
  /** The task's outcome is in the store, so no later sitting need look for it on a worker. */
  settled(task: Task): void;
  /** Stops the attempts that earlier sittings left on workers, unless they are taken up. No task starts until then. */
  stopStrays(): Promise<void>;
  disconnect(): Promise<void>;
}

export const remoteFolder = ({ home, run }: RunPlace): string => join(home, "runs", run, "remote");

/** Keeps the secrets around an AI task from it, and names the stored files that it is handed. */
async function forClaude(task: AiTask, { home, secrets }: RemotePlace): Promise<AiTask> {
  secrets.add(task.declaredSecrets);
  const { filesNamedIn } = await import("../remote/parcel.ts");
  const outputs = join(home, "runs");
  const files = filesNamedIn({ ...task, setup: undefined }, outputs).map((name) => join(outputs, name));
  return { ...task, prompt: secrets.mask(task.prompt), files };
}

/** Sends each task where its `runs-on` says. A run that has none loads nothing for workers. */
export function createRoutingRunner(place: RemotePlace): RoutingRunner {
  const local = createLocalRunner(place);
  let loading: Promise<RemoteRunner> | undefined;
  let remote: RemoteRunner | undefined;
  let stopping: Promise<void> | undefined;
  const load = (): Promise<RemoteRunner> =>
    (loading ??= import("../remote/runner.ts").then((loaded) => (remote = new loaded.RemoteRunner(place))));

  const route: Runner["run"] = async (given, context) => {
    const task = given.kind === "ai" ? await forClaude(given, place) : given;
    if (stopping) await stopping;
    if (task.runsOn !== undefined) return (await load()).run(task, context);
    // It may have had runs-on when it was interrupted.
    if (!place.attemptsOf(task.key).some(({ worker }) => worker)) return local.run(task, context);
    const { owing } = await import("../remote/arrears.ts");
    return local.run(task, owing(context, await (await load()).stopStray(task.key)));
  };

  return {
    ...local,
    run: (task, context) => inCompany(place, task, () => route(task, context)),
    settled: (task) => void remote?.settled(task),
    async stopStrays() {
      if (!existsSync(remoteFolder(place))) return;
      await (stopping = Promise.all([load(), stopping]).then(([runner]) => runner.stopStrays()));
    },
    disconnect: async () => remote?.disconnect(),
  };
}
