import type { AgentEvent, RunEvent } from "@lanebook/engine";
import { openStore } from "@lanebook/kernel";
import { Project, type ProjectOptions } from "../project.ts";
import type { Script } from "./script.ts";
import { type StandIn, startStandIn } from "./stand-in.ts";

export class AiProject extends Project implements AsyncDisposable {
  constructor(
    readonly api: StandIn,
    files: Record<string, string>,
    { git, env }: ProjectOptions,
  ) {
    super(files, { git, env: { ...api.env, ...env } });
    // The CLI keeps a socket and its tasks' output in the temporary folder.
    this.env.TMPDIR = this.root;
  }

  /** The stored events of the latest run, which may be under way. */
  events(): RunEvent[] {
    const store = openStore(this.store);
    try {
      const found = store.findRun("last", this.dir);
      return "id" in found ? store.events(found.id) : [];
    } finally {
      store.close();
    }
  }

  /** What the AI cells of the latest run have done. */
  activity(): AgentEvent[] {
    return this.events().flatMap((event) =>
      event.type === "attempt-progressed" && event.progress.type === "agent" ? event.progress.event : [],
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose().finally(this.api.close);
  }
}

/** A project whose AI cells run the real CLI against a script. With `await using`, it suits concurrent tests. */
export async function aiProject(
  script: Script,
  files: Record<string, string> = {},
  options: ProjectOptions = {},
): Promise<AiProject> {
  return new AiProject(await startStandIn(script), files, options);
}
