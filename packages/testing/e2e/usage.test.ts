import { createProject } from "@lanebook/testing";
import { expect, test } from "vitest";

test("the version prints on a pipe and on a terminal", async () => {
  const project = createProject();
  expect(await project.lanebook("--version")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+/) });
  const terminal = project.terminal(["--version"]);
  await terminal.waitFor(/^\d+\.\d+/);
  expect((await terminal.done).status).toBe(0);
});

test("a usage error exits with 2, and is JSON under --json", async () => {
  const { status, json } = await createProject().lanebook("--nonsense", "--json");
  expect(status).toBe(2);
  expect(json.problems).toMatchObject([{ code: "usage", message: expect.stringContaining("--nonsense") }]);
});

test("a mistyped command gets the nearest one", async () => {
  const { status, stderr } = await createProject().lanebook("rnu", "p.md");
  expect([status, stderr]).toEqual([2, expect.stringContaining('"lanebook run"')]);
});
