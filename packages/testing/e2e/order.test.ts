import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

test("a failure never becomes a skip that slips through a join", async () => {
  const { status, statuses, cells } = await createProject().run(
    pipeline(
      shell("test", "exit 1"),
      shell('optional if="1 == 2"', "true"),
      shell("lint needs=none", "true"),
      shell("deploy needs=optional,lint", "true"),
      shell("rollback on=failure", "true"),
    ),
  );
  expect(status).toBe(1);
  expect(statuses).toEqual({
    test: "failed",
    optional: "blocked",
    lint: "succeeded",
    deploy: "blocked",
    rollback: "skipped",
  });
  expect(cells.deploy.reason).toContain("test");
});

test("a handler reads the failure, and does not absorb it", async () => {
  const { status, cells } = await createProject().run(
    pipeline(
      shell("test", "echo '2 failing' >&2; exit 4"),
      shell("fix on=failure", 'echo "${test.status} ${test.exit} ${test.log}"'),
      shell("next", "true"),
    ),
  );
  expect([status, cells.fix.output, cells.next.status]).toEqual([1, "failed 4 2 failing", "blocked"]);
});

test("the run goes on past a skip, a manual cell and an allowed failure", async () => {
  const { status, statuses } = await createProject().run(
    pipeline(
      shell('a if="1 == 2"', "true"),
      shell("b manual", "true"),
      shell("c allow-failure", "false"),
      shell("d", "true"),
    ),
  );
  expect(status).toBe(0);
  expect(statuses).toEqual({ a: "skipped", b: "skipped", c: "failed", d: "succeeded" });
});

test("a cell starts the moment its own edges allow, not in a wave", async () => {
  const project = createProject();
  const [slow, second] = [project.gate("slow"), project.gate("second")];
  const lane = cell("group", "lane", shell("first", "true"), shell("second", second.script));
  const done = project.run(cell("parallel", "both", shell("slow", slow.script), lane));
  await second.reached();
  slow.release(1);
  second.release();
  expect((await done).statuses).toMatchObject({ slow: "failed", second: "succeeded", both: "failed" });
});
