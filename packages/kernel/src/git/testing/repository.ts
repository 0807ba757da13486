import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { GitTask, Outcome, WorktreeTask } from "@lanebook/engine";
import { onTestFinished, vi } from "vitest";
import { createSecrets } from "../../secrets/secrets.ts";
import { temporaryFolder } from "../../store/testing/temporary.ts";
import { gitEnvironment } from "../command.ts";
import { createGitRunner } from "../runner.ts";

export function gitIn(cwd: string, ...args: string[]): string {
  return execFileSync("git", args, { cwd, env: gitEnvironment(), encoding: "utf8", stdio: "pipe" }).trimEnd();
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}

export function commitFiles(folder: string, files: Record<string, string>): string {
  writeFiles(folder, files);
  gitIn(folder, "add", "--", ...Object.keys(files));
  gitIn(folder, "commit", "-m", `Write ${Object.keys(files).join(", ")}`);
  return gitIn(folder, "rev-parse", "HEAD");
}

type Loose<Task> = Task extends { action: unknown } ? Partial<Task> & Pick<Task, "action"> : never;

/** A repository on `main` with one commit, out of reach of this machine's git configuration. */
export function temporaryRepository(
  files: Record<string, string> = { "a.txt": "a\n" },
  secretValues: Record<string, string> = {},
) {
  const root = temporaryFolder();
  const [project, home] = [join(root, "my project"), join(root, "home")];
  const user = "[user]\nname = Test\nemail = test@example.invalid\nuseConfigOnly = true\n";
  writeFiles(root, { gitconfig: `${user}[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n` });
  for (const name of Object.keys(process.env)) if (/^GIT_|^EMAIL$/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(root, "gitconfig")).stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  mkdirSync(home);
  gitIn(root, "init", project);
  if (Object.keys(files).length > 0) commitFiles(project, files);

  const runner = createGitRunner({
    run: "r1",
    project,
    home,
    secrets: createSecrets(project, Object.keys(secretValues), secretValues),
  });
  const seen = { log: "" };
  const run = (task: Loose<GitTask | WorktreeTask>, signal = new AbortController().signal): Promise<Outcome> =>
    runner.run({ kind: "git", stamp: "r1/1.1", key: "k", cell: "each", env: {}, secrets: [], ...task } as GitTask, {
      signal,
      cwd: join(project, task.cwd ?? ""),
      write: (_, chunk) => (seen.log += chunk),
      emit() {},
      exitedLater() {},
    });
  return { root, project, home, seen, run, git: (...args: string[]) => gitIn(project, ...args) };
}
