import { cell, createProject, isAlive, pipeline, shell, until } from "@lanebook/testing";
import { expect, test } from "vitest";

async function startHeld() {
  const project = createProject();
  const [work, tidy] = [project.gate("work"), project.gate("tidy")];
  project.write(
    "p.md",
    pipeline(shell("work", work.script), shell("next", "true"), shell("tidy on=always", tidy.script)),
  );
  const run = project.start(["run", "p.md", "--json"]);
  await work.reached();
  return { project, run, work, tidy };
}

const statuses = ({ cells }) => cells.map(({ status }) => status);

test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)("%s cancels, and clean-up still runs", async (signal) => {
  const { run, work, tidy } = await startHeld();
  tidy.release();
  const { status, json } = await run.kill(signal);
  expect([status, json.status]).toEqual([130, "cancelled"]);
  expect(statuses(json)).toEqual(["cancelled", "cancelled", "succeeded"]);
  expect(isAlive(work.pids[0])).toBe(false);
});

test("a second signal stops the clean-up too", async () => {
  const { run, tidy } = await startHeld();
  void run.kill("SIGINT");
  await tidy.reached();
  const { status, json } = await run.kill("SIGINT");
  expect([status, ...statuses(json)]).toEqual([130, "cancelled", "cancelled", "cancelled"]);
  await until(() => !isAlive(tidy.pids[0]));
});

test("cancel stops a run in another process, and refuses one that has ended", async () => {
  const { project, run, tidy } = await startHeld();
  tidy.release();
  const cancelled = await project.report("cancel", "last");
  expect([cancelled.status, cancelled.report.status]).toEqual([0, "cancelled"]);
  expect((await run.done).status).toBe(130);
  expect((await project.lanebook("cancel", "last")).status).toBe(2);
});

test("cancelling a parked run runs its clean-up, which parking did not", async () => {
  const project = createProject();
  await project.run(pipeline(cell("approval", "ok", "Go?"), shell("tidy on=always", "touch tidied")));
  expect(project.exists("tidied")).toBe(false);
  const { status, report, statuses } = await project.report("cancel", "last");
  expect([status, report.status]).toEqual([0, "cancelled"]);
  expect(statuses).toEqual({ ok: "cancelled", tidy: "succeeded" });
});
