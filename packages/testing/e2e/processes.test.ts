import { spawn } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createProject, isAlive, pipeline, shell, until } from "@lanebook/testing";
import { expect, onTestFinished, test } from "vitest";
import { BIN } from "../src/command.ts";

/** Records the shell, a child, an orphan, a child in its own group, one with no environment and a daemon. */
const SPREAD = `
echo $$ >>pids
sleep 300 & echo $! >>pids
(sleep 300 & echo $! >>pids)
set -m; sleep 300 & echo $! >>pids; set +m
(env -i sleep 300 & echo $! >>pids)
node -e 'const c = child_process.spawn("sleep", ["300"], { detached: true, stdio: "ignore" }); c.unref(); console.log(String(c.pid))' >>pids
echo yes >spread`;

const pidsIn = (project) => project.read("pids").trim().split("\n").map(Number);
const survivors = (project) => pidsIn(project).filter(isAlive);

test("a timeout leaves no process, and the cell's own clean-up runs", async () => {
  const project = createProject();
  const { cells } = await project.run(
    pipeline(shell("slow timeout=1.5s", `trap 'echo cleaned up' EXIT\n${SPREAD}\nsleep 300 & wait`)),
  );
  expect(cells.slow).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("timed out"),
    output: "cleaned up",
  });
  expect(survivors(project)).toEqual([]);
});

test.each(["Ctrl-C", "SIGTERM"])("%s leaves no process, and the cell reads cancelled", async (how) => {
  const project = createProject({
    "p.md": pipeline(shell("slow", `${SPREAD}\nsleep 300`), shell("next", "touch next")),
  });
  const run = how === "Ctrl-C" ? project.terminal(["run", "p.md"]) : project.start(["run", "p.md"]);
  await project.waitForFile("spread");
  if (how === "Ctrl-C") run.type("\x03");
  else void run.kill("SIGTERM");
  expect((await run.done).status).toBe(130);
  expect(survivors(project)).toEqual([]);
  expect((await project.report("show", "last")).statuses.slow).toBe("cancelled");
  expect(project.exists("next")).toBe(false);
});

test("kill -9 of Lanebook's whole group leaves no process or file, and resume repeats nothing finished", async () => {
  const project = createProject({
    "p.md": pipeline(
      shell("done", `echo once >>launches; echo kept; export CARRIED=yes\n${SPREAD}\nrm spread`),
      shell("slow", `if [ ! -e spread ]; then trap '' TERM\n${SPREAD}\nsleep 300; fi; echo "\${done.output} $CARRIED"`),
    ),
  });
  const TMPDIR = join(project.root, "tmp");
  mkdirSync(TMPDIR);
  const options = { cwd: project.dir, env: { ...project.env, TMPDIR }, detached: true, stdio: "ignore" };
  const run = spawn(process.execPath, [BIN, "run", "p.md"], options);
  onTestFinished(() => void run.kill("SIGKILL"));
  await until(() => project.exists("pids") && pidsIn(project).length === 12 && project.exists("spread"));
  process.kill(-run.pid, "SIGKILL");

  await until(() => survivors(project).length === 0 && readdirSync(TMPDIR).length === 0);
  const { report, statuses } = await project.report("show", "last");
  expect([report.status, statuses]).toEqual(["interrupted", { done: "succeeded", slow: "interrupted" }]);
  expect((await project.report("resume", "last")).cells.slow.output).toBe("kept yes");
  expect(project.read("launches")).toBe("once\n");
});

test("a cell that reads stdin or leaves a daemon does not hang the run, which ends and names the daemon", async () => {
  const project = createProject({
    "p.md": pipeline(shell("reads", "cat"), shell("leaves", SPREAD), shell("next", "kill -0 $(tail -n +2 pids)")),
  });
  const { status, stdout, stderr } = await project.start(["run", "p.md"]).done;
  expect(status).toBe(0);
  expect(stdout + stderr).toContain("leaves left running: sleep 300");
  expect(survivors(project)).toEqual([]);
});

test("a background cell serves the cells after it and ends with the run, unless it is detached", async () => {
  const project = createProject();
  const serve = (name) => `echo $$ >${name}; while sleep 0.02; do echo tick; echo >>${name}.beats; done`;
  const { status } = await project.run(
    pipeline(
      shell('server background ready="test -s server"', serve("server")),
      shell('stays background detach ready="test -s stays"', serve("stays")),
      shell("client", "kill -0 $(cat server stays)"),
    ),
  );
  const [server, stays] = ["server", "stays"].map((name) => Number(project.read(name)));
  onTestFinished(() => void process.kill(-stays, "SIGKILL"));
  expect([status, isAlive(server)]).toEqual([0, false]);
  project.write("stays.beats", "");
  await until(() => project.read("stays.beats").length > 3);
  expect(isAlive(stays)).toBe(true);
});

test("an interactive cell takes keys from the terminal", async () => {
  const project = createProject({
    "p.md": pipeline(
      shell("ask interactive", 'read -rsp "Word: " word; export WORD=$word'),
      shell("use", 'echo "$WORD" >got'),
    ),
  });
  const run = project.terminal(["run", "p.md"]);
  await run.waitFor("Word:");
  run.type("sesame\r");
  expect((await run.done).status).toBe(0);
  expect(project.read("got")).toBe("sesame\n");
  expect(run.stdout).not.toContain("sesame");
});

test("without bash, a cell says so", async () => {
  const { cells } = await createProject({}, { env: { PATH: "/nowhere" } }).run(pipeline(shell("a", "true")));
  expect(cells.a.reason).toBe("bash is not on PATH");
});
