import type { AiTask, GitTask, Outcome, ShellTask, WorktreeTask } from "@lanebook/engine";
import { createShellRunner } from "../shell/runner.ts";
import type { AttemptContext, Runner, RunPlace } from "./runner.ts";

/** Runs every kind of task on this machine. A runner is loaded when its first task comes. */
export function createLocalRunner(place: RunPlace): Runner {
  let shell: Runner<ShellTask> | undefined;
  let claude: Promise<Runner<AiTask>> | undefined;
  let git: Promise<Runner<GitTask | WorktreeTask>> | undefined;

  async function runShell(task: ShellTask, context: AttemptContext): Promise<Outcome> {
    const work = (): Promise<Outcome> => (shell ??= createShellRunner(place)).run(task, context);
    if (!task.holdsGitLock) return work();
    const { withGitLock } = await import("../git/lock.ts");
    return withGitLock(context.cwd, context.signal, work).catch((error: unknown) => {
      if (context.signal.aborted) return { status: "stopped" };
      throw error;
    });
  }

  return {
    async run(task, context) {
      if (task.kind === "shell") return runShell(task, context);
      if (task.kind === "ai") {
        claude ??= import("../claude/runner.ts").then(({ createClaudeRunner }) => createClaudeRunner(place));
        return (await claude).run(task, context);
      }
      git ??= import("../git/runner.ts").then(({ createGitRunner }) => createGitRunner(place));
      return (await git).run(task, context);
    },
    lingers: () => shell?.lingers?.() ?? false,
    async close() {
      const runners = await Promise.all([shell, claude, git]);
      return (await Promise.all(runners.map((runner) => runner?.close?.() ?? []))).flat();
    },
  };
}
