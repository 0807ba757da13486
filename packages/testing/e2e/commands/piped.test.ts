import { cell, createProject, pipeline, shell, until } from "@lanebook/testing";
import { expect, test } from "vitest";

test("lines stream as they are written, each after its cell's id", async () => {
  const project = createProject();
  const gate = project.gate("a");
  project.write("p.md", shell("a", `echo one; echo two >&2\n${gate.script}\nprintf unfinished`));
  const run = project.start(["run", "p.md"]);
  await run.waitFor("[a] one\n");
  await run.waitFor("[a] two\n");
  gate.release();
  const { status, stdout, stderr } = await run.done;
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/\[a\] unfinished\na: succeeded \(.*\)\n\nRun \S+ succeeded/);
});

test("the lines of cells that run together stay whole", async () => {
  const noisy = (id: string) => shell(id, `seq -f '${id}%g' 30000`);
  const project = createProject({ "p.md": cell("parallel", "both", noisy("a"), noisy("b")) });
  const lines = (await project.lanebook("run", "p.md")).stdout.match(/^\[.*/gm)!;
  expect(lines).toHaveLength(60_000);
  expect(lines.filter((line) => !/^\[(a|b)\] \1\d+$/.test(line))).toEqual([]);
});

test("a failed run says why, and gives the next commands", async () => {
  const project = createProject({ "p.md": pipeline(shell("a", "exit 7"), shell("b", "true")) });
  const { status, stdout, stderr } = await project.lanebook("run", "p.md");
  const id = /Run (\S+) failed/.exec(stdout)![1];
  expect(status).toBe(1);
  expect(stdout).toContain("a failed: exited with 7");
  expect(stdout).toContain(`lanebook logs ${id} a\n`);
  expect(stdout).toContain(`lanebook resume ${id}\n`);
  expect(stderr).toContain(`Run ${id} failed`);
});

test("control sequences stay in the log and out of the stream", async () => {
  const project = createProject({ "p.md": shell("a", String.raw`printf '\033[31mred\033[0m\033[2J\n1%%\r100%%\n'`) });
  expect((await project.lanebook("run", "p.md")).stdout).toContain("[a] red\n[a] 100%\n");
  expect((await project.lanebook("logs", "last", "a")).stdout).toBe("\x1b[31mred\x1b[0m\x1b[2J\n1%\r100%\n");
});

test("a reader that leaves changes nothing", async () => {
  const project = createProject();
  const gate = project.gate("a");
  project.write("p.md", pipeline(shell("a", `${gate.script}\nseq 50000`), shell("b", "echo done")));
  const run = project.start(["run", "p.md"]);
  await gate.reached();
  run.child.stdout.destroy();
  run.child.stderr.destroy();
  gate.release();
  expect((await run.done).status).toBe(0);
  expect((await project.report("show", "last")).cells.b.output).toBe("done");
});

test("a reader that stalls does not hold up the run, and loses nothing", async () => {
  const project = createProject({ "p.md": pipeline(shell("a", "seq 600000"), shell("b", "touch finished")) });
  const run = project.start(["run", "p.md"]);
  run.child.stdout.pause();
  await until(() => project.exists("finished"));
  run.child.stdout.resume();
  const { status, stdout } = await run.done;
  const expected = Array.from({ length: 600_000 }, (_, index) => `[a] ${index + 1}\n`).join("");
  expect(status).toBe(0);
  expect(stdout.includes(`${expected}a: succeeded`)).toBe(true);
});
