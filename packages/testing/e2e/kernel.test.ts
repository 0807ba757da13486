import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cell, createProject, isAlive, pipeline, shell, until } from "@lanebook/testing";
import { expect, test } from "vitest";
import { startKernel } from "../src/browser/kernel.ts";

async function start(kernel, project, file, selection = {}) {
  const request = { file, source: project.read(file), inputs: {}, variables: {}, selection };
  return (await kernel.fetch("/runs", request)).json();
}

const eventsOf = async (kernel, run) => (await (await kernel.fetch(`/runs/${run}/events?after=0`)).json()).events;

const reaches = (kernel, run, type) =>
  until(async () => (await eventsOf(kernel, run)).some((event) => event.type === type));

test("a kernel that stops parks what only waits, cancels the rest and leaves no process", async () => {
  const project = createProject({
    "waits.md": pipeline(cell("approval", "ok", "Go?"), shell("go", "echo went"), shell("tidy on=always", "true")),
    "serves.md": pipeline(shell("serve background", "echo $$ > server; exec sleep 600")),
  });
  const gate = project.gate("work");
  project.write("works.md", pipeline(shell("work", gate.script), shell("tidy on=always", "true")));
  const kernel = await startKernel(project);
  const waits = await start(kernel, project, "waits.md");
  const works = await start(kernel, project, "works.md");
  await reaches(kernel, (await start(kernel, project, "serves.md", { only: ["serve"] })).run, "run-ended");
  await Promise.all([gate.reached(), reaches(kernel, waits.run, "question-asked")]);
  const server = Number(await project.waitForFile("server"));
  expect(isAlive(server)).toBe(true);

  expect((await kernel.process.kill("SIGINT")).status).toBe(0);
  expect([server, ...gate.pids].some(isAlive)).toBe(false);
  expect((await project.report("show", works.run)).statuses).toEqual({ work: "cancelled", tidy: "succeeded" });
  expect((await project.report("show", waits.run)).statuses).toMatchObject({ ok: "waiting", tidy: "pending" });
  expect((await project.report("approve", waits.run, "ok")).cells.go.output).toBe("went");
});

test("a second Ctrl-C stops a clean-up that hangs", async () => {
  const project = createProject();
  const [work, tidy] = [project.gate("work"), project.gate("tidy")];
  project.write("p.md", pipeline(shell("work", work.script), shell("tidy on=always", tidy.script)));
  const kernel = await startKernel(project);
  await start(kernel, project, "p.md");
  await work.reached();
  void kernel.process.kill("SIGINT");
  await tidy.reached();
  // A signal that follows at once is taken for an echo of the first.
  await until(() => (void kernel.process.kill("SIGINT"), kernel.process.ended));
  expect(tidy.pids.some(isAlive)).toBe(false);
});

test("a run in the kernel is approved and cancelled from a terminal, and is never started twice", async () => {
  const project = createProject();
  const gate = project.gate("work");
  project.write("p.md", pipeline(cell("approval", "ok", "Go?"), shell("work", gate.script)));
  const kernel = await startKernel(project);
  const launches = await Promise.all([start(kernel, project, "p.md"), start(kernel, project, "p.md")]);
  expect(launches.flatMap(({ problems = [] }) => problems)).toMatchObject([{ code: "already-running" }]);

  const { run } = launches.find((launch) => launch.run);
  await reaches(kernel, run, "question-asked");
  project.start(["approve", run, "ok"]);
  await gate.reached();
  await project.lanebook("cancel", run);
  await reaches(kernel, run, "run-ended");
  expect((await eventsOf(kernel, run)).at(-1).status).toBe("cancelled");
});

test("the token reaches no cell and no stored file", async () => {
  const project = createProject({ "p.md": pipeline(shell("look", "env; set")) });
  const kernel = await startKernel(project);
  await reaches(kernel, (await start(kernel, project, "p.md")).run, "run-ended");
  const { stderr } = await kernel.process.kill();

  const files = readdirSync(project.store, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join();
  expect(stored).toContain("LANEBOOK_HOME=");
  expect((stored + stderr).includes(kernel.token)).toBe(false);
});

test("nothing runs that is not on the page or not in the project, and other projects' runs are out of reach", async () => {
  const source = pipeline(shell("a", "echo private; touch ran"));
  const project = createProject({ "ours/p.md": source, "theirs/p.md": source });
  const { run } = (await project.report("run", "theirs/p.md")).report;
  const kernel = await startKernel(project, "ours");
  const request = { file: "p.md", source, inputs: {}, variables: {}, selection: {} };

  const edited = await kernel.fetch("/runs", { ...request, source: source.replace("touch ran", "true") });
  expect((await edited.json()).problems).toMatchObject([{ code: "changed-on-disk" }]);
  expect((await kernel.fetch("/runs", { ...request, file: "../theirs/p.md" })).status).toBe(403);
  expect((await kernel.fetch("/runs", { ...request, selection: { only: [] } })).status).toBe(400);
  expect(project.exists("ours/ran")).toBe(false);

  for (const path of [`/runs/${run}/events?after=0`, `/logs/file?stamp=${run}/1.1`]) {
    expect((await kernel.fetch(path)).status).toBe(404);
  }
  expect((await kernel.fetch(`/runs/${run}/resume`, {})).status).toBe(404);
  expect((await kernel.fetch("/logs/file?stamp=../../x/1.1")).status).toBe(400);
});
